from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Receiver:
    def __init__(self) -> None:
        self.previous: int | None = None
        self.samples: list[int] = []

    def bit(self, k: int) -> int:
        return int(sum(self.samples[8 * k + 3 : 8 * k + 6]) >= 2)

    def allows(self, rx: int) -> bool:
        return self.previous is not None or rx == 1

    def step(self, rx: int) -> dict[str, int | None]:
        outputs: dict[str, int | None] = {"valid": 0, "data": None, "frame_error": None}
        if len(self.samples) == 78:
            data = sum(self.bit(i + 1) << i for i in range(8))
            outputs = {"valid": 1, "data": data, "frame_error": not self.bit(9)}
            self.samples = []
        elif len(self.samples) == 6 and self.bit(0):
            self.samples = []
        if self.samples or (self.previous and not rx):
            self.samples.append(rx)
        self.previous = rx
        return outputs


def noisy_line(rng: Random) -> Iterator[dict[str, int]]:
    noise = rng.choice([0.0, 0.1, 0.3, 0.5])
    yield {"rx": 1}
    levels = [1] * rng.choice([0, 0, 1, 12])
    for bit in [0, *(rng.getrandbits(1) for _ in range(8)), int(rng.random() < 0.7)]:
        levels += [bit] * 8
    levels += [0] * 12
    for level in levels[: -rng.choice([1, 12, 13, 14, 15, 16])]:
        yield {"rx": level ^ (rng.random() < noise)}


def clean_line(rng: Random) -> Iterator[dict[str, int]]:
    pause = [1] * rng.choice([1, rng.randint(4, 30)])
    for bit in [*pause, 0, *(rng.getrandbits(1) for _ in range(8))]:
        yield from [{"rx": bit}] * 8


test_uart_receiver = Problem(
    spec="""
    A UART receiver for frames of a start bit, eight data bits and a stop bit, at eight cycles a
    bit. `rx` is already synchronous to `clk`, but may be noisy: any sequence can occur, except that
    `rx` is 1 in the first cycle after a reset.

    After reset the receiver is idle. A frame begins in a cycle t in which it is idle, `rx` is 0,
    and `rx` was 1 in the cycle before, whether or not it was idle then. Bit k of the frame, for k
    from 0 to 9, is the majority of `rx` in cycles t + 8k + 3, t + 8k + 4 and t + 8k + 5.

    If bit 0 is 1, the start was false: nothing is reported, and the receiver is idle in cycle
    t + 6. Otherwise it is idle in cycle t + 78, and `valid` is high for that one cycle. `data` is
    then bits 1 to 8, with bit 1 the least significant, and `frame_error` is high if bit 9 is 0.
    While `valid` is low, `data` and `frame_error` may have any value.
    """,
    bench=Clocked(Receiver, latency=0, stimulus=noisy_line, workload=clean_line, cycles=3000),
    topics=["serial"],
    free={"timer_q <= timer_q - 3'd1;": "From 1, it reaches 5 in four steps either way round."},
)
