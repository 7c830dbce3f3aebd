"""Connects the design's pins to the neighbours and the scoreboard."""

import random

from domain import Domain, fail
from links import PORTS
from scoreboard import Scoreboard

WIDTHS = {
    "in_valid": 1,
    "in_vc": 2,
    "in_x": 3,
    "in_y": 3,
    "in_len": 3,
    "out_credit": 1,
    "out_credit_vc": 2,
}
OUTPUTS = ("out_valid", "out_vc", "out_from", "buf_raddr", "buf_waddr", "in_credit", "in_credit_vc")


class System:
    """After `reset`, set `senders` and `receivers`, and `run`."""

    def __init__(self, dut):
        self.slots, self.depth = int(dut.SLOTS.value), int(dut.DEPTH.value)
        self.latency = self.depth - 1
        self._domain = Domain(dut, registered=OUTPUTS)

    async def reset(self, here, noise=random):
        """`noise` draws the values of inputs that have no meaning."""
        self.here, self._noise, self.now = here, noise, 0
        self.board = Scoreboard(here, self.slots, self.depth)
        self._domain.drive("here_x", here[0])
        self._domain.drive("here_y", here[1])
        for name, width in WIDTHS.items():
            self._domain.drive(name, noise.getrandbits(5 * width))
        await self._domain.reset()

    async def run(self, edges):
        for _ in range(edges):
            self.now += 1
            flits = [sender.step(self.now) for sender in self.senders]
            credits = [receiver.step(self.now) for receiver in self.receivers]
            self._drive(flits, credits)
            await self._domain.cycle()
            self._observe(flits, credits)

    def _drive(self, flits, credits):
        pins = {name: self._noise.getrandbits(5 * width) for name, width in WIDTHS.items()}
        pins["in_valid"] = pins["out_credit"] = 0

        def put(port, **fields):
            for name, value in fields.items():
                width = WIDTHS[name]
                pins[name] = (
                    pins[name] & ~((1 << width) - 1 << port * width) | value << port * width
                )

        for port, flit, credit in zip(PORTS, flits, credits, strict=True):
            if flit:
                vc, packet = flit
                put(port, in_valid=1, in_vc=vc)
                if packet.arrived == 1:
                    put(port, in_x=packet.x, in_y=packet.y, in_len=packet.flits - 1)
            if credit is not None:
                put(port, out_credit=1, out_credit_vc=credit)
        for name, value in pins.items():
            self._domain.drive(name, value)

    def _field(self, name, port, width):
        return self._domain.read(name, (1 << width) - 1 << port * width) >> port * width

    def _observe(self, flits, credits):
        board, field, sources = self.board, self._field, set()
        board.count_waits()
        leaving, crediting = self._domain.read("out_valid"), self._domain.read("in_credit")
        for output in PORTS:
            if leaving >> output & 1:
                port, vc = field("out_from", output, 3), field("out_vc", output, 2)
                if port not in PORTS or port in sources:
                    fail(f"`out_from` of output {output} is {port}: no input, or one already read")
                sources.add(port)
                board.leave(self.now, port, field("buf_raddr", port, 4), (output, vc))
                self.receivers[output].take(self.now, vc)
        for port, flit, credit in zip(PORTS, flits, credits, strict=True):
            if flit:
                board.arrive(port, field("buf_waddr", port, 4), *flit)
            if crediting >> port & 1:
                vc = field("in_credit_vc", port, 2)
                board.give_credit(port, vc)
                self.senders[port].give_credit(self.now, vc)
            if credit is not None:
                board.credits[port, credit] += 1
