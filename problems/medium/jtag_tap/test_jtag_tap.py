from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

IDCODE, USER = 0b001, 0b010
# For each state, the next with tms low and with tms high.
NEXT = {"reset": ("idle", "reset"), "idle": ("idle", "select dr")}
for kind, beyond in (("dr", "select ir"), ("ir", "reset")):
    NEXT[f"select {kind}"] = (f"capture {kind}", beyond)
    NEXT[f"capture {kind}"] = NEXT[f"shift {kind}"] = (f"shift {kind}", f"exit1 {kind}")
    NEXT[f"exit1 {kind}"] = (f"pause {kind}", f"update {kind}")
    NEXT[f"pause {kind}"] = (f"pause {kind}", f"exit2 {kind}")
    NEXT[f"exit2 {kind}"] = (f"shift {kind}", f"update {kind}")
    NEXT[f"update {kind}"] = ("idle", "select dr")


class Tap:
    def __init__(self) -> None:
        self.state, self.instruction, self.user = "reset", IDCODE, 0
        self.chain = self.length = 0

    def step(self, tms: int, tdi: int, sample: int) -> dict[str, int | None]:
        shifting = self.state.startswith("shift")
        outputs = {"tdo": self.chain & 1 if shifting else None, "user": self.user}
        if shifting:
            self.chain = (tdi << self.length | self.chain) >> 1
        elif self.state == "reset":
            self.instruction = IDCODE
        elif self.state == "capture ir":
            self.chain, self.length = 0b001, 3
        elif self.state == "capture dr":
            registers = {IDCODE: (0x4BA7, 16), USER: (sample, 8)}
            self.chain, self.length = registers.get(self.instruction, (0, 1))
        elif self.state == "update ir":
            self.instruction = self.chain
        elif self.state == "update dr" and self.instruction == USER:
            self.user = self.chain
        self.state = NEXT[self.state][tms]
        return {**outputs, "tdo_enable": shifting}


def scans(rng: Random, instruction: int, length: int) -> Iterator[dict[str, int]]:
    """From Run-Test/Idle: load an instruction, and go as far as Shift-DR and through it."""
    yield from ({"tms": tms} for tms in (1, 1, 0, 0))
    yield from ({"tms": i == 2, "tdi": instruction >> i & 1} for i in range(3))
    yield from ({"tms": tms} for tms in (1, *[0] * rng.randrange(2), 1, 0, 0))
    yield from ({"tms": i == length - 1} for i in range(length))


def wandering(rng: Random) -> Iterator[dict[str, int]]:
    tap = Tap()
    while True:
        plan = [{"tms": rng.random() < 0.45} for _ in range(rng.randint(1, 12))]
        if tap.state == "idle":
            instruction = rng.choice([IDCODE, USER, USER, rng.randrange(8)])
            plan = [*scans(rng, instruction, rng.randint(1, 24)), *plan]
        for inputs in plan:
            tap.step(inputs["tms"], 0, 0)
            yield inputs


def debugger(rng: Random) -> Iterator[dict[str, int]]:
    instruction, length = rng.choice([(IDCODE, 16), (USER, 8), (USER, 8), (0b111, 24)])
    rest = [{"tms": 0, "tdi": 0}] * rng.randint(1, 30)
    sample = rng.getrandbits(8)
    for inputs in [*rest, *scans(rng, instruction, length), {"tms": 1}]:
        yield {**inputs, "sample": sample}


test_jtag_tap = Problem(
    spec="""
    A JTAG test access port in which everything happens at the rising edge of `clk`. After `rst`,
    the state is Reset and `user` is 0. Below, x is DR or IR.

    | State     | Next if `tms` is 0 | Next if `tms` is 1 |
    |-----------|--------------------|--------------------|
    | Reset     | Idle               | Reset              |
    | Idle      | Idle               | Select-DR          |
    | Select-DR | Capture-DR         | Select-IR          |
    | Select-IR | Capture-IR         | Reset              |
    | Capture-x | Shift-x            | Exit1-x            |
    | Shift-x   | Shift-x            | Exit1-x            |
    | Exit1-x   | Pause-x            | Update-x           |
    | Pause-x   | Pause-x            | Exit2-x            |
    | Exit2-x   | Shift-x            | Update-x           |
    | Update-x  | Idle               | Select-DR          |

    The IR states use a 3-bit shift register, which captures 001. The DR states use the shift
    register that the current instruction selects:

    - 001, IDCODE: 16 bits, which capture 0x4BA7.
    - 010, USER: 8 bits, which capture `sample`.
    - Any other, BYPASS: 1 bit, which captures 0.

    At the end of a cycle spent in one of these states, whatever `tms` is:

    - Reset: the instruction becomes IDCODE. `user` does not change.
    - Capture-x: the shift register is loaded with what it captures.
    - Shift-x: it shifts right by one, and `tdi` enters its top bit.
    - Update-IR: the shift register's value becomes the instruction.
    - Update-DR: if the instruction is USER, the shift register's value goes to `user`.

    `tdo_enable` is high in the two Shift states, and `tdo` is then bit 0 of the shift register. In
    other states `tdo` may have any value.
    """,
    bench=Clocked(Tap, latency=0, assume=True, stimulus=wandering, workload=debugger, cycles=3000),
    topics=["fsm", "serial"],
)
