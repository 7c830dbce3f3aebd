from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

EXTEND, RELEASE = 0xE0, 0xF0
QUIET = {"valid": 0, "code": None, "extended": None, "released": None, "error": 0}


class Receiver:
    def __init__(self) -> None:
        self.previous: int | None = None
        self.silence = 0
        self.bits: list[int] = []
        self.prefixes: set[int] = set()

    def finish(self) -> dict[str, int | None]:
        (_, *payload, stop), self.bits = self.bits, []
        code = sum(bit << i for i, bit in enumerate(payload[:8]))
        seen, self.prefixes = self.prefixes, set()
        if not stop or sum(payload) % 2 == 0:
            return {**QUIET, "error": 1}
        if code in (EXTEND, RELEASE):
            self.prefixes = seen | {code}
            return {**QUIET}
        flags = {"extended": EXTEND in seen, "released": RELEASE in seen}
        return {"valid": 1, "code": code, **flags, "error": 0}

    def allows(self, ps2_clk: int, ps2_data: int) -> bool:
        return self.previous is not None or ps2_clk == 1

    def step(self, ps2_clk: int, ps2_data: int) -> dict[str, int | None]:
        outputs = self.finish() if len(self.bits) == 11 else {**QUIET}
        fall = self.previous and not ps2_clk
        self.previous, self.silence = ps2_clk, 0 if fall else self.silence + 1
        if fall and (self.bits or not ps2_data):
            self.bits.append(ps2_data)
        if self.silence == 30:
            self.bits = []
        return outputs


def frame(code: int) -> list[int]:
    return [0, *(code >> i & 1 for i in range(8)), 1 - code.bit_count() % 2, 1]


def faulty_keyboard(rng: Random) -> Iterator[dict[str, int]]:
    near = rng.choice([EXTEND, RELEASE]) ^ 1 << rng.randrange(8)
    bits = frame(rng.choice([EXTEND, RELEASE, near, near, rng.getrandbits(8)]))
    if rng.random() < 0.15:
        bits[rng.choice([9, 10])] ^= 1
    periods = [rng.choice([2, 2, 2, 3, 4]) for _ in bits]
    if rng.random() < 0.3:
        place = rng.choice([rng.randrange(11), 10])
        periods[place] = rng.choice([29, 30, 30, 31, 31, 32])
        if periods[place] > 30:
            bits[place:] = [rng.getrandbits(1)]
            periods[place + 1 :] = []
            bits, periods = [*bits, 1], [*periods, 31]
    if rng.random() < 0.1:
        bits, periods = [1, *bits], [2, *periods]
    started = False
    for bit, period in zip(bits, periods, strict=True):
        high = rng.randint(1, period - 1) if started else period - 1
        started = True
        yield from [{"ps2_clk": 0}] * (period - 1 - high) + [{"ps2_clk": 1}] * high
        yield {"ps2_clk": 0, "ps2_data": bit}


def keystroke(rng: Random) -> Iterator[dict[str, int]]:
    key = rng.randrange(1, 0x80)
    for code in (key, RELEASE, key):
        yield from [{"ps2_clk": 1, "ps2_data": 1}] * rng.randint(20, 150)
        for bit in frame(code):
            yield from ({"ps2_clk": not 2 <= cycle < 6, "ps2_data": bit} for cycle in range(8))


test_ps2_receiver = Problem(
    spec="""
    Receive key codes from a PS/2 keyboard. `ps2_clk` and `ps2_data` are already synchronous to
    `clk`. Any sequence can occur, except that `ps2_clk` is 1 in the first cycle after a reset. A
    fall is a cycle in which `ps2_clk` is 0 and was 1 in the cycle before. Each fall brings a bit,
    the value of `ps2_data` in that cycle.

    Outside a frame, as after reset, a 1 is ignored and a 0 starts a frame. Ten more bits complete
    it: a byte, least significant bit first, a parity bit and a stop bit. If a fall in cycle t
    leaves a frame incomplete and cycles t + 1 to t + 30 have no fall, the frame is dropped without
    any other effect.

    A complete frame is good if its stop bit is 1 and the byte and the parity bit together have an
    odd number of ones. In the cycle after its last fall:

    - If it is not good, `error` is high.
    - If it is good and its byte is 0xE0 or 0xF0, that prefix is remembered and nothing is reported.
    - For any other good frame, `valid` is high and `code` is the byte. `extended` says that 0xE0
      is remembered, and `released` that 0xF0 is. Prefixes may come in any order, and repeat.

    Both prefixes are forgotten after `valid`, after `error`, and at a reset. In all other cycles
    `valid` and `error` are low. While `valid` is low, the other three outputs may have any value.
    """,
    bench=Clocked(Receiver, latency=0, stimulus=faulty_keyboard, workload=keystroke, cycles=6000),
    topics=["serial", "fsm"],
)
