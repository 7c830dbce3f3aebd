from pytest_hwgen import Clocked, Problem

SPEC = """
    A systematic Reed-Solomon encoder that passes each message through and appends four parity
    bytes.

    Bytes are elements of GF(256) with the field polynomial x^8 + x^7 + x^2 + x + 1; bit i is the
    coefficient of x^i. Let a be the element 0x02. The generator polynomial is
    g(z) = (z + a^126)(z + a^127)(z + a^128)(z + a^129). A message of one or more bytes is a
    polynomial m(z) whose first byte is the highest coefficient. Its parity bytes are the
    coefficients of m(z) z^4 mod g(z), highest first.

    A byte is transferred in a cycle in which its valid and ready are both high. The inputs may
    change in any cycle, whether or not a byte was transferred. The encoder has two phases:

    | Phase | `in_ready` | `out_valid` | `out_data` | `out_last` |
    |---|---|---|---|---|
    | message | `out_ready` | `in_valid` | `in_data` | 0 |
    | parity | 0 | 1 | the next parity byte | 1 for the fourth byte |

    It is at the start of a message after reset. The parity phase begins in the cycle after a byte
    is transferred with `in_last` high, and the next message in the cycle after the fourth parity
    byte is transferred. `out_data` and `out_last` are ignored while `out_valid` is low.
"""

POWERS = [1]
while len(POWERS) < 255:
    POWERS.append(POWERS[-1] << 1 ^ (0x187 if POWERS[-1] & 0x80 else 0))
LOGS = {value: power for power, value in enumerate(POWERS)}


def times(a, b):
    return POWERS[(LOGS[a] + LOGS[b]) % 255] if a and b else 0


def parity(message):
    generator = [1]
    for root in POWERS[126:130]:
        pairs = zip([*generator, 0], [0, *generator], strict=True)
        generator = [high ^ times(low, root) for high, low in pairs]
    rest = [*message, 0, 0, 0, 0]
    for place in range(len(message)):
        factor = rest[place]
        for offset, coefficient in enumerate(generator):
            rest[place + offset] ^= times(factor, coefficient)
    return rest[-4:]


class Encoder:
    def __init__(self):
        self.message, self.owed = [], []

    def step(self, in_valid, in_data, in_last, out_ready):
        if self.owed:
            data, last = self.owed[0], len(self.owed) == 1
            if out_ready:
                self.owed.pop(0)
            return {"in_ready": 0, "out_valid": 1, "out_data": data, "out_last": last}
        if in_valid and out_ready:
            self.message.append(in_data)
            if in_last:
                self.message, self.owed = [], parity(self.message)
        data, last = (in_data, 0) if in_valid else (None, None)
        return {"in_ready": out_ready, "out_valid": in_valid, "out_data": data, "out_last": last}


def traffic(rng):
    ending = rng.choice([0.05, 0.2, 0.7])
    for _ in range(60):
        yield {
            "in_valid": rng.random() < 0.75,
            "in_last": rng.random() < ending,
            "out_ready": rng.random() < 0.7,
        }


def typical(rng):
    yield {"in_valid": 1, "in_last": rng.random() < 0.05, "out_ready": rng.random() < 0.9}


test_reed_solomon_encoder = Problem(
    spec=SPEC,
    bench=Clocked(
        Encoder, latency=0, assume=True, stimulus=traffic, workload=typical, idle={"in_valid": 0}
    ),
    topics=["ecc"],
)
