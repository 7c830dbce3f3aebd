"""The source, the sink and the APB master. They sleep between transfers where they can."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import Timer
from domain import fail, number
from scoreboard import LOOKAHEAD, NAMES, Scoreboard

PERIOD_PS = 10_000
SPACING, SETTLE, LATENCY, PATIENCE = 8, 32, 7, 16


def _read(pin):
    return number(pin._name, pin.get())


def _pack(sample):
    return int(sample.real) & 0xFFFF | (int(sample.imag) & 0xFFFF) << 16


def _unpack(word):
    return complex(*((half ^ 0x8000) - 0x8000 for half in (word & 0xFFFF, word >> 16)))


def _now():
    return round(get_sim_time("ps") / PERIOD_PS)


class Ports:
    """Each coroutine starts and ends at a rising edge, and changes the inputs just after one."""

    def __init__(self, dut):
        self._dut, self._edge, self._sink = dut, dut.clk.rising_edge, None
        Clock(dut.clk, PERIOD_PS, "ps", impl="gpi").start(start_high=False)

    async def wait(self, edges):
        if edges > 1:
            await Timer(edges * PERIOD_PS - PERIOD_PS // 4, "ps")
        if edges > 0:
            await self._edge

    async def reset(self, pace=None, waits=False):
        """Without a `pace` the sink is always ready. With `waits` it first waits for an offer."""
        dut = self._dut
        if self._sink:
            self._sink.cancel()
        dut.rst.value = 1
        dut.m_axis_tready.value = int(pace is None)
        self._idle_source()
        self._idle_apb()
        await self._edge
        await self._edge
        dut.rst.value = 0
        self.board, self._stalls = Scoreboard(), pace is not None
        self._taken_at, self._given_at, self._next_offer = [], _now(), _now() + SETTLE
        self._sink = cocotb.start_soon(self._slow_sink(pace, waits) if pace else self._fast_sink())

    async def send(self, samples, pauses=0.0):
        """`pauses` is the chance that a sample comes later than it may."""
        dut = self._dut
        for sample in samples:
            extra = random.randint(1, 20) if random.random() < pauses else 0
            await self.wait(self._next_offer + extra - 1 - _now())
            last = random.getrandbits(1)
            dut.s_axis_tvalid.value = 1
            dut.s_axis_tdata.value = _pack(sample)
            dut.s_axis_tlast.value = last
            await self._until_taken()
            self._taken_at.append(_now())
            self.board.take(sample, last)
            self._next_offer = _now() + SPACING
            self._idle_source()
            self._check_deadline()

    async def drain(self):
        """Waits until no output is due, and the streams have been idle for long enough."""
        while self.board.due:
            await self._edge
            self._check_deadline()
        await self.wait(SPACING)

    async def write(self, address, value):
        await self._access(address, 1, value)
        self.board.write(address, value)

    async def check(self, address):
        await self._access(address, 0, random.getrandbits(32))
        value, expected = _read(self._dut.prdata), self.board.registers.get(address, 0)
        if value != expected:
            name = NAMES.get(address, f"address {address}")
            fail(f"Registers: {name} reads as {value}, but it must be {expected}")

    async def _access(self, address, write, value):
        dut = self._dut
        dut.psel.value, dut.penable.value, dut.pwrite.value = 1, 0, write
        dut.paddr.value, dut.pwdata.value = address, value
        await self._edge
        dut.penable.value = 1
        await self._edge
        if (error := _read(dut.pslverr)) != (address not in NAMES):
            fail(f"Registers: `pslverr` must not be {error} at address {address}")
        self._idle_apb()
        self._next_offer = _now() + SETTLE

    def _idle_source(self):
        self._dut.s_axis_tvalid.value = 0
        self._scramble(self._dut.s_axis_tdata, self._dut.s_axis_tlast)

    def _idle_apb(self):
        dut = self._dut
        dut.psel.value = 0
        dut.paddr.value = random.choice([*NAMES, random.getrandbits(4)])
        self._scramble(dut.penable, dut.pwrite, dut.pwdata)

    def _scramble(self, *pins):
        for pin in pins:
            pin.value = random.getrandbits(len(pin))

    async def _until_taken(self):
        offered_at = _now() + 1
        while True:
            await self._edge
            if _read(self._dut.s_axis_tready):
                return
            n = len(self.board.inputs)
            if not self._stalls:
                fail(f"Rate: x({n}) was not taken at once, though the sink has never stalled")
            if not self.board.due and _now() - max(offered_at, self._given_at) > PATIENCE:
                fail(f"Progress: x({n}) has waited for over {PATIENCE} edges, with no output due")

    def _due_at(self):
        return self._taken_at[len(self.board.outputs) + LOOKAHEAD]

    def _check_deadline(self):
        if not self._stalls and self.board.due and _now() - self._due_at() > LATENCY:
            n = len(self.board.outputs)
            fail(f"Latency: y({n}) was not transferred within {LATENCY} edges of x({n + 2})")

    def _offer(self):
        if not _read(self._dut.m_axis_tvalid):
            return None
        if not self.board.due or self._due_at() == _now():
            fail(f"Streams: y({len(self.board.outputs)}) is offered before it is due")
        return _unpack(_read(self._dut.m_axis_tdata)), _read(self._dut.m_axis_tlast)

    async def _fast_sink(self):
        while True:
            await self._edge
            if offer := self._offer():
                self._check_deadline()
                self.board.give(*offer)
            else:
                await self._dut.m_axis_tvalid.value_change

    async def _slow_sink(self, pace, waits):
        held, ready = None, False
        while True:
            await self._edge
            offer, n = self._offer(), len(self.board.outputs)
            if held and offer != held:
                fail(f"Streams: the offer of y({n}) changed from {held} to {offer} in a stall")
            if offer and ready:
                self.board.give(*offer)
                self._given_at = _now()
            waited = _now() - max(self._due_at(), self._given_at) if self.board.due else 0
            if not offer and waited > PATIENCE:
                fail(f"Progress: y({n}) was not offered within {PATIENCE} edges")
            held = None if ready else offer
            if (willing := next(pace) and (not waits or held is not None)) != ready:
                ready = willing
                self._dut.m_axis_tready.value = int(ready)
