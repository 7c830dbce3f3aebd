"""One clock domain of a design, as a bench that runs cycle by cycle sees it."""

import functools

from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import Timer

SETTLE_PS = 2
"""Inputs change this long after a rising edge. Edges of two clocks are an odd time apart."""


def fail(message):
    """Ends the test. Say what happened, what was expected, and which rule asks for that."""
    raise AssertionError(message)


def number(name, bits, needed=-1):
    """The value of the output `name`. Its `needed` bits must be 0 or 1. Any other X or Z is 0."""
    text = str(bits)
    try:
        return int(text, 2)
    except ValueError:
        if int("".join("0" if bit in "01" else "1" for bit in text), 2) & needed:
            fail(f"`{name}` is {text}, but it must have no X or Z here")
        return int("".join("1" if bit == "1" else "0" for bit in text), 2)


class RunningClock:
    """Runs a clock, and says when its inputs may change.

    That is just after the rising edge, as timing analysis assumes. If they changed later, a latch
    could store an input that hardware would have lost, and a legal clock gate would glitch.
    """

    def __init__(self, clock, period_ps=10_000, start_high=True):
        self.rising, self._period_ps = clock.rising_edge, period_ps
        first_edge_ps = round(get_sim_time("ps")) + (0 if start_high else period_ps // 2)
        self._phase_ps = first_edge_ps + SETTLE_PS
        self._timer = functools.cache(lambda ps: Timer(ps, "ps"))
        Clock(clock, period_ps, "ps", impl="gpi").start(start_high)

    def after_edge(self, count=1):
        """Await it for the `count`th next time at which inputs may change."""
        past_ps = (round(get_sim_time("ps")) - self._phase_ps) % self._period_ps
        return self._timer(count * self._period_ps - past_ps)


class Domain:
    """Changes inputs just after one rising edge, and reads outputs on the next.

    A bench alternates `await domain.cycle()` with plain code, which reads the outputs of the
    cycle that just ended and drives the inputs of the next. The outputs in `registered` must not
    change when the inputs do, which shows that no input reaches them through logic alone.
    """

    def __init__(self, dut, clock="clk", period_ps=10_000, registered=()):
        self.now = 0
        self._dut, self._registered = dut, [(name, dut[name]) for name in registered]
        self.clock = RunningClock(dut[clock], period_ps)
        self._driven, self._changes, self._seen = {}, {}, {}

    def width(self, name):
        return len(self._dut[name])

    def drive(self, name, value):
        self._changes[name] = int(value)

    def bits(self, name):
        """An output as text, the highest bit first. It may hold X and Z."""
        return self._seen.get(name) or str(self._dut[name].get())

    def read(self, name, mask=-1):
        """An output as a number. The bits in `mask` must be 0 or 1, and the others read as 0."""
        return number(name, self.bits(name), mask) & mask

    async def cycle(self):
        await self.clock.after_edge()
        self._seen = {name: str(pin.get()) for name, pin in self._registered}
        self._apply()
        await self.clock.rising
        self.now += 1
        for name, pin in self._registered:
            if str(pin.get()) != self._seen[name]:
                fail(
                    f"`{name}` changed between clock edges, when the inputs did. "
                    "It must have no combinational path from any input"
                )

    async def reset(self, name="rst", cycles=2):
        """An active-high reset, during which no output is read."""
        for _ in range(cycles):
            self.drive(name, 1)
            await self.clock.after_edge()
            self._apply()
            await self.clock.rising
        self.drive(name, 0)

    def _apply(self):
        for name, value in self._changes.items():
            if self._driven.get(name) != value:
                self._driven[name] = value
                self._dut[name].set(value)
        self._changes.clear()


def byte_mask(strobe):
    """0b0101 gives 0x00FF00FF."""
    return sum(0xFF << 8 * lane for lane in range(strobe.bit_length()) if strobe >> lane & 1)
