from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

CONTROL_SYMBOLS = (0b1101010100, 0b0010101011, 0b0101010100, 0b1010101011)


class Encoder:
    def __init__(self) -> None:
        self.disparity = 0

    def step(self, display: int, data: int, control: int) -> int:
        if not display:
            self.disparity = 0
            return CONTROL_SYMBOLS[control]
        xnor = data.bit_count() > 4 or (data.bit_count() == 4 and not data & 1)
        q = data & 1
        for i in range(1, 8):
            q |= ((q >> i - 1 ^ data >> i ^ xnor) & 1) << i
        balance = 2 * q.bit_count() - 8
        invert = xnor if self.disparity == 0 or balance == 0 else self.disparity * balance > 0
        symbol = invert << 9 | (not xnor) << 8 | (q ^ 0xFF * invert)
        self.disparity += 2 * symbol.bit_count() - 10
        return symbol


def pixels(rng: Random) -> Iterator[dict[str, int]]:
    yield {"display": 1}
    yield {"display": 1, "data": rng.getrandbits(8)}


test_tmds_encoder = Problem(
    spec="""
    One channel of the TMDS encoder of DVI. It makes a 10-bit `symbol` for every cycle, and keeps a
    signed running disparity, which is 0 after reset and stays between -8 and 8.

    With `display` low, the disparity returns to 0, and for `control` of 0, 1, 2 and 3 the symbol is
    1101010100, 0010101011, 0101010100 and 1010101011, written from bit 9 down.

    With `display` high, `data` is encoded:

    1. X is 1 if `data` has more than four ones, or has exactly four and its bit 0 is 0.
    2. The byte q has q[0] = `data[0]`, and q[i] = q[i-1] ^ `data[i]` ^ X for i from 1 to 7. Its
       balance is its number of ones minus its number of zeros.
    3. If the disparity or the balance is 0, V is X. Otherwise V is 1 if they have the same sign.
    4. Bit 9 of the symbol is V, and bit 8 is the complement of X. Bits 7 to 0 are q, complemented
       if V is 1.
    5. The symbol's number of ones minus its number of zeros is added to the disparity.
    """,
    bench=Clocked(
        Encoder,
        latency=(1, 4),
        idle={"display": 0},
        assume=True,
        stimulus=pixels,
        cycles=2000,
    ),
    topics=["encoding", "serial"],
)
