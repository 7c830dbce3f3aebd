"""Plays the host, the RAM and the device's port, cycle by cycle."""

import random

from card import DONE, Command
from device import COPY, DISCARDED, EFFECTS, ERASE, LIVE, PROGRAM, READ
from domain import RunningClock, fail, number

PATIENCE = 2000
HANDSHAKES = ("s_axis_tready", "m_axis_tvalid", "nand_valid", "ram_en")
PAYLOADS = ("m_axis_tdata", "nand_op", "nand_page", "nand_wspare")
OUTPUTS = (*HANDSHAKES, *PAYLOADS, "ram_we", "ram_addr", "ram_wdata")
RESULTS = ("nand_state", "nand_rspare", "nand_bad")
INPUTS = (
    *("rst", "s_axis_tvalid", "s_axis_tdata", "m_axis_tready", "nand_ready", "ram_rdata"),
    *RESULTS,
)


class PowerCutError(Exception):
    """Abandons the open command. `System.power_up` must come next."""


class System:
    """Reads outputs and then changes inputs just after a rising edge, for the next one.

    Unlike `Domain`, it can answer an operation in its first cycle, and wakes only once a cycle,
    which the long endurance run needs. `stalls` is the chance that a handshake waits. With
    `strict`, inputs without a meaning are random, and combinational paths are looked for.
    """

    def __init__(self, dut, stalls=0.0, strict=False):
        self.stalls, self.strict = stalls, strict
        self.card, self.cycles = None, 0
        self.cuts = None
        """Given the operation on offer, or None, says whether the power fails in this cycle."""
        self._pins = {name: dut[name] for name in (*INPUTS, *OUTPUTS)}
        self._clock = RunningClock(dut.clk)
        self._driven, self._seen = {}, {}
        self._waiting = self._loaded = None
        self._ram = []

    async def power_up(self, card, effect=None):
        """Cuts the power, with `effect` on any waiting operation, and starts again with `card`."""
        if self.cuts is None:
            await self._clock.after_edge()
            self._waiting = self.card and self._read("nand_valid") and self._operation()
        if self.card:
            self.card.device.cut(self._waiting, self.card.written, effect or random.choice(EFFECTS))
            self.card.written = None
        self.card, self.cuts, self._waiting, self._loaded = card, None, None, None
        self._ram = [0] * 256
        for name in ("s_axis_tvalid", "m_axis_tready", "nand_ready"):
            self._drive(name, 0)
        self._scramble("s_axis_tdata", "ram_rdata", *RESULTS)
        self._drive("rst", 1)
        await self._clock.rising
        await self._clock.rising

    async def idle(self, cycles):
        for _ in range(cycles):
            await self._clock.after_edge()
            self._step()
            self._host(None, 0)
            if self._read("m_axis_tvalid"):
                fail("a response is offered, but no command is open")

    async def run(self, command):
        """Offers a command, and checks its response."""
        if self.stalls and self._pauses():
            await self.idle(random.randint(1, 3))
        taken, held, waited = False, None, 0
        while True:
            await self._clock.after_edge()
            if self.strict:
                self._seen.clear()
            self._step()
            response = self._response(command) if self._read("m_axis_tvalid") else None
            if response and not taken:
                fail("a response is offered, but no command is open")
            if held and response != held:
                fail(f"the response to {command} changed or fell before it was taken")
            accepts = not (self.stalls and self._pauses())
            self._host(None if taken else command, accepts)
            if not taken and self._read("s_axis_tready"):
                taken = True
                self.card.begin(command)
            if self.strict:
                await self._check_paths()
            if response and accepts:
                return self.card.finish(command, *response)
            held = response
            waited += not (self._waiting or response)
            if waited > PATIENCE:
                fail(f"{command} has had no response within {PATIENCE:,} counted edges")

    async def verify(self, sectors):
        for sector in sectors:
            await self.run(Command("read", sector, random.getrandbits(6)))

    def _step(self):
        self.cycles += 1
        operation = self._operation() if self._read("nand_valid") else None
        if self._waiting and operation != self._waiting:
            fail(
                f"the operation (op, page, spare) {self._waiting} became {operation} before "
                "`nand_ready`. It must stay unchanged"
            )
        self._waiting = operation
        if self.cuts and self.cuts(operation):
            raise PowerCutError
        self._drive("rst", 0)
        self._step_ram()
        ready = operation is not None and not (self.stalls and self._pauses())
        self._drive("nand_ready", ready)
        if self.strict:
            self._scramble(*RESULTS)
        if ready:
            self._waiting = None
            self._answer(*operation)

    def _answer(self, op, page, spare):
        device = self.card.device
        self._drive("nand_bad", device.perform(op, page, spare, self.card.written))
        if op == READ:
            state = device.states[page]
            self._drive("nand_state", state)
            if state in (LIVE, DISCARDED):
                self._drive("nand_rspare", device.spares[page])

    def _step_ram(self):
        if self._loaded is not None:
            self._drive("ram_rdata", self._loaded)
            self._loaded = None
        if self._read("ram_en"):
            address = self._read("ram_addr")
            self._loaded = self._ram[address]
            if self._read("ram_we"):
                self._ram[address] = self._read("ram_wdata", needed=0)

    def _host(self, command, accepts):
        self._drive("m_axis_tready", accepts)
        self._drive("s_axis_tvalid", command is not None)
        if command:
            self._drive("s_axis_tdata", command.word)
        elif self.strict:
            self._scramble("s_axis_tdata")

    def _operation(self):
        op = self._read("nand_op")
        if op > ERASE:
            fail(f"`nand_op` is {op}, which is illegal")
        page = self._read("nand_page", 0xF8) & 0xF8 if op == ERASE else self._read("nand_page")
        return op, page, self._read("nand_wspare", needed=0) if op in (PROGRAM, COPY) else None

    def _response(self, command):
        status = self._read("m_axis_tdata", needed=0xFF00) >> 8
        has_page = command.kind == "read" and status == DONE
        return status, self._read("m_axis_tdata") & 0xFF if has_page else None

    async def _check_paths(self):
        await self._clock.rising
        for name, text in self._seen.items():
            if str(self._pins[name].get()) != text:
                fail(
                    f"`{name}` changed between clock edges, when the inputs did. "
                    "It must have no combinational path from any input"
                )

    def _pauses(self):
        return random.random() < self.stalls

    def _read(self, name, needed=-1):
        text = self._seen[name] = str(self._pins[name].get())
        return number(name, text, needed)

    def _drive(self, name, value):
        if self._driven.get(name) != value:
            self._driven[name] = value
            self._pins[name].set(int(value))

    def _scramble(self, *names):
        for name in names:
            self._drive(name, random.getrandbits(len(self._pins[name])))
