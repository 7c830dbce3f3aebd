from pytest_hwgen import Clocked, Problem

SPEC = """
    An 8b/10b encoder. `out_valid` is `in_valid`. While it is low, `code` and `error` are ignored
    and the running disparity stays as it is. The running disparity is negative after reset.

    Let x be `data[4:0]` and y be `data[7:5]`. With `control` high, a byte is a control symbol if
    x is 28, or if y is 7 and x is 23, 27, 29 or 30. Any other byte with `control` high sets
    `error` and is coded as data. Otherwise `error` is 0.

    `code[9:4]` is a block for x, and `code[3:0]` a block for y, in that order. The tables give each
    block, highest bit first, for a negative running disparity before that block. For a positive
    one, the block is inverted if its numbers of ones and zeros differ or if it is marked *.
    A block with unequal numbers of ones and zeros flips the running disparity.

    | x | +0 | +1 | +2 | +3 | +4 | +5 | +6 | +7 |
    |---|---|---|---|---|---|---|---|---|
    | 0 | 100111 | 011101 | 101101 | 110001 | 110101 | 101001 | 011001 | 111000* |
    | 8 | 111001 | 100101 | 010101 | 110100 | 001101 | 101100 | 011100 | 010111 |
    | 16 | 011011 | 100011 | 010011 | 110010 | 001011 | 101010 | 011010 | 111010 |
    | 24 | 110011 | 100110 | 010110 | 110110 | 001110 | 101110 | 011110 | 101011 |

    | y | 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 |
    |---|---|---|---|---|---|---|---|---|
    | data | 1011 | 1001 | 0101 | 1100* | 1101 | 1010 | 0110 | 1110 |
    | control | 1011 | 0110* | 1010* | 1100* | 1101 | 0101* | 1001* | 0111 |

    There are two exceptions to the tables. A control symbol with x = 28 has 001111 as its entry
    for x. Data with y = 7 has 0111 as its entry for y if the running disparity between the two
    blocks is negative and x is 17, 18 or 20, or if it is positive and x is 11, 13 or 14.
"""


def entries(row):
    [line] = (line for line in SPEC.splitlines() if line.strip().startswith(f"| {row} |"))
    return line.replace("|", " ").split()[1:]


SIX = [entry for row in (0, 8, 16, 24) for entry in entries(row)]
FOUR = {False: entries("data"), True: entries("control")}


class Coder:
    def __init__(self):
        self.positive = False

    def block(self, entry):
        bits = entry.rstrip("*")
        unequal = bits.count("0") != bits.count("1")
        invert = self.positive and (unequal or entry != bits)
        self.positive ^= unequal
        return int(bits, 2) ^ (2 ** len(bits) - 1 if invert else 0)

    def step(self, in_valid, data, control):
        if not in_valid:
            return {"out_valid": 0, "code": None, "error": None}
        y, x = divmod(data, 32)
        special = bool(control) and (x == 28 or (y == 7 and x in (23, 27, 29, 30)))
        first = self.block("001111" if special and x == 28 else SIX[x])
        alternate = y == 7 and x in ((11, 13, 14) if self.positive else (17, 18, 20))
        second = self.block("0111" if alternate else FOUR[special][y])
        return {"out_valid": 1, "code": first << 4 | second, "error": control and not special}


def symbols(rng):
    x = rng.choice([rng.randrange(32)] * 4 + [28, rng.choice([11, 13, 14, 17, 18, 20, 23, 27, 29])])
    y = min(rng.randrange(11), 7)
    yield {"in_valid": 1, "data": y << 5 | x, "control": rng.random() < 0.4}


def typical(rng):
    yield {"in_valid": 1, "data": 0xBC, "control": 1}
    for _ in range(rng.randint(8, 32)):
        yield {"in_valid": 1, "control": 0}


test_line_coder_8b10b = Problem(
    spec=SPEC,
    bench=Clocked(
        Coder,
        latency=(1, 4),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        cases=[{"in_valid": 1, "data": n % 256, "control": n // 256} for n in range(512)],
        assume=True,
        stimulus=symbols,
        workload=typical,
        cycles=2500,
    ),
    topics=["encoding", "serial"],
)
