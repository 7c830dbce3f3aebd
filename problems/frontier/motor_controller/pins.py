"""The design's pins: samples, duty cycles and APB transfers. Python sleeps through idle cycles."""

import random

from domain import RunningClock, fail, number

PERIOD = 32
SENSORS = {"current_a": 12, "current_b": 12, "vbus": 12, "hall": 3}


class Pins:
    """Inputs change just after an edge. `_next` numbers the coming edge, with a sample at 0."""

    def __init__(self, dut):
        self._dut, self._next = dut, 0
        self._clock = RunningClock(dut.clk, start_high=False)

    def _drive(self, **values):
        for name, value in values.items():
            self._dut[name].set(value)

    def _read(self, name):
        return number(name, self._dut[name].get())

    async def _skip(self, edges):
        if edges:
            await self._clock.after_edge(edges)
            self._next += edges

    async def _edge(self, read):
        """Passes one edge, and returns what `read()` gives at it."""
        await self._clock.rising
        result = read()
        await self._clock.after_edge()
        self._next += 1
        return result

    def _idle_sensors(self):
        self._drive(sample=0, **{name: random.getrandbits(bits) for name, bits in SENSORS.items()})

    def _idle_bus(self):
        """Looks like a transfer to another slave."""
        bits = random.getrandbits
        self._drive(psel=0, penable=bits(1), pwrite=bits(1), paddr=bits(3), pwdata=bits(16))

    async def reset(self):
        self._idle_sensors()
        self._idle_bus()
        self._drive(rst=1)
        await self._skip(2)
        self._drive(rst=0)
        if await self._edge(lambda: self._read("gate_enable")):
            fail("`gate_enable` is high after a reset")
        self._next = random.randint(1, 8)

    async def linger(self):
        """Moves on to any edge of this period, so that the next reset comes in mid-work."""
        await self._skip(random.randint(0, PERIOD - self._next))

    def _duties(self):
        if self._read("gate_enable"):
            return [self._read(f"duty_{phase}") for phase in "abc"]
        return None

    async def sample(self, sample):
        """Starts the next period. Returns its duty cycles, or None if the gates are off."""
        await self._skip(PERIOD - self._next)
        self._next = 0
        self._drive(sample=1, **{name: value & 0xFFF for name, value in sample._asdict().items()})
        duties = await self._edge(self._duties)
        self._idle_sensors()
        return duties

    async def gates_soon(self):
        """`gate_enable` at the second edge from now."""
        await self._skip(1)
        return await self._edge(lambda: self._read("gate_enable"))

    async def _transfer(self, register, write, data, read):
        await self._skip(max(0, 3 - self._next))
        await self._skip(random.randint(0, 1))
        self._drive(psel=1, penable=0, pwrite=write, paddr=register, pwdata=data)
        await self._skip(1)
        self._drive(penable=1)
        result = await self._edge(read)
        self._idle_bus()
        return result

    async def write(self, register, value):
        await self._transfer(register, 1, value & 0xFFFF, lambda: None)

    async def read(self, register):
        return await self._transfer(
            register, 0, random.getrandbits(16), lambda: self._read("prdata")
        )
