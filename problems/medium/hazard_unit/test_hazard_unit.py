from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Pipeline:
    def __init__(self) -> None:
        self.sources: tuple[int, int] | None = None
        self.targets: list[int | None] = [None] * 3  # execute, memory, write-back
        self.loading = False

    def forward(self, source: int) -> int:
        return next((stage for stage in (1, 2) if self.targets[stage] == source), 0)

    def step(
        self, valid: int, flush: int, rs1: int, rs2: int, rd: int, writes: int, is_load: int
    ) -> dict[str, int | None]:
        first, second = map(self.forward, self.sources) if self.sources else (None, None)
        stall = valid and not flush and self.loading and self.targets[0] in (rs1, rs2)
        enters = valid and not flush and not stall
        self.sources = (rs1, rs2) if enters else None
        self.targets = [rd if enters and writes and rd else None, *self.targets[:2]]
        self.loading = bool(is_load)
        return {"stall": stall, "forward1": first, "forward2": second}


def crowded(rng: Random) -> Iterator[dict[str, int]]:
    """Few registers, a bit apart, so that hazards and near misses are both common."""
    base = rng.choice([0, rng.getrandbits(5)])
    registers = [base, base ^ 1 << rng.randrange(5), base ^ 1 << rng.randrange(5)]
    rates = {"valid": 0.9, "flush": 0.1, "writes": 0.8}
    for _ in range(12):
        flags = {port: rng.random() < rate for port, rate in rates.items()}
        yield {port: rng.choice(registers) for port in ("rs1", "rs2", "rd")} | flags


def program(rng: Random) -> Iterator[dict[str, int]]:
    """A run of instructions, and then a wait for the cache."""
    rates = {"flush": 0.05, "writes": 0.7, "is_load": 0.25}
    for _ in range(rng.randint(4, 20)):
        fields = {port: rng.randrange(32) for port in ("rs1", "rs2", "rd")}
        fields |= {port: rng.random() < rate for port, rate in rates.items()}
        yield {"valid": 1, **fields}
    yield from [{**fields, "valid": 0, "flush": 0}] * rng.randint(0, 16)


test_hazard_unit = Problem(
    spec="""
    The hazard unit of a five-stage RISC-V pipeline. It sees the decode stage, and must itself keep
    track of the three stages that follow: execute, memory and write-back. After reset, all three
    hold bubbles. Any combination of inputs may occur.

    With `valid` high, decode holds an instruction that reads registers `rs1` and `rs2`. It writes
    register `rd` if `writes` is high and `rd` is not 0; otherwise, like a bubble, it writes none.
    `is_load` says that it is a load.

    `stall` is high if `valid` is high, `flush` is low, and execute holds a load that writes `rs1`
    or `rs2`. At the end of every cycle, memory moves to write-back and execute to memory. The
    instruction in decode moves to execute if `valid` is high and both `flush` and `stall` are low.
    Otherwise a bubble does.

    `forward1` says where the instruction now in execute gets the register that was its `rs1`: 1 if
    the instruction in memory writes that register, otherwise 2 if the one in write-back does,
    otherwise 0. `forward2` is the same for its `rs2`. While execute holds a bubble, both may have
    any value.
    """,
    bench=Clocked(
        Pipeline, latency=0, assume=True, stimulus=crowded, workload=program, cycles=2000
    ),
    topics=["riscv"],
)
