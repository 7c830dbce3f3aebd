"""Runs the golden model on a bus with other nodes, and records its inputs and outputs.

The specification fixes the node's behaviour cycle by cycle, so a whole episode, from one reset to
the next, is worked out before the design sees any of it.
"""

import random
from collections import defaultdict
from dataclasses import replace

from host import Host
from node import Node

OUTPUTS = ("can_tx", "s_axis_tready", "tec", "rec", "fault_state", "last_error", "tx_result")
AT_RESET = {"can_rx": 1, "tx_abort": 0, "rx_busy": 0} | {
    f"s_axis_{name}": 0 for name in ("tvalid", "tdata", "tlast")
}
HISTORY = (1 << 128) - 1


class Peer:
    """Another node. Its clock is off by the fraction `drift`. Each frame resets its counters."""

    def __init__(self, settings, frames=(), gap=0, drift=0.0):
        self.node = Node(replace(settings, monitor=0, restricted=0, tdc_enable=0))
        self.frames, self.gap = iter(frames), gap
        self._drift, self._phase, self._wait = drift, random.random(), 0

    def cycle(self, level):
        node = self.node
        self._phase += 1 + self._drift
        while self._phase >= 1:
            self._phase -= 1
            node.timer.cycle(level)
        if node.pending:
            return
        self._wait -= 1
        if self._wait < 0:
            self._wait = random.randint(0, self.gap * node.settings.bit_cycles())
            if frame := next(self.frames, None):
                node.tec, node.rec = random.choice((0, 0, 0, 130)), 0
                node.load(replace(frame, limit=2))


class Network:
    """`loop` is the delay of the node's own signal, and `distance` that to the other nodes."""

    def __init__(self, settings, loop=0, distance=0, noise=0.0):
        self.settings, self.node = settings, Node(settings)
        self.host, self.peers = Host(self.node), []
        self.loop, self.distance, self.noise = loop, distance, noise
        self.cycles, self.inputs = 0, defaultdict(dict)
        self.outputs = {name: [(0, int(n < 2))] for n, name in enumerate(OUTPUTS)}
        """For each, the clock edges at which it changes, with its new values."""
        self.valid, self.places = [], [(0, "integration")]
        self._driven, self._shown, self._disturbances = dict(AT_RESET), (1, 1, 0, 0, 0, 0, 0), []
        self._own = self._others = HISTORY

    def add_peer(self, frames=(), gap=0, drift=0.0):
        self.peers.append(Peer(self.settings, frames, gap, drift))

    def disturb(self, cycles=None, after=0, level=None, everywhere=False):
        """Forces `level`, or inverts, for one bit unless told otherwise."""
        first = self.cycles + 1 + after
        cycles = cycles or self.settings.bit_cycles(self.node.fast)
        self._disturbances.append((first, first + cycles, level, everywhere))

    def bit(self, count=1):
        """Runs until the node's next bit starts."""
        timer = self.node.timer
        last = timer.bits + count
        while timer.bits < last:
            self.cycle()

    def until(self, condition, most_bits=400):
        for _ in range(most_bits):
            if condition():
                break
            self.bit()

    def reach(self, place, most_bits=400):
        self.bit()
        self.until(lambda: self.node.place == place, most_bits)

    def _drive(self, name, value):
        if self._driven.get(name) != value:
            self._driven[name] = self.inputs[self.cycles][name] = value

    def cycle(self):
        self.cycles += 1
        node, timer = self.node, self.node.timer
        level = self._bus()
        if self.noise and timer.next_tick != self.cycles and random.random() < self.noise:
            level ^= 1
        self._drive("can_rx", level)
        frame, aborted = self.host.offer(self._drive)
        place = node.place
        timer.cycle(level)
        if frame:
            node.load(frame)
        node.marked |= bool(aborted)
        if node.place != place:
            role = "transmitter" if node.transmitter else "receiver"
            self.places.append((self.cycles, f"{node.place}, as {role}"))
        if node.valid:
            self.valid.append((self.cycles, node.valid.pop()))
        self._record()

    def _bus(self):
        others = 1
        for peer in self.peers:
            others &= peer.node.timer.sent
        self._own = (self._own << 1 | self._shown[0]) & HISTORY
        self._others = (self._others << 1 | others) & HISTORY
        here = self._own >> self.loop & self._others >> self.distance & 1
        there = self._own >> self.distance & others
        if self._disturbances:
            self._disturbances = [d for d in self._disturbances if d[1] > self.cycles]
            for first, _, level, everywhere in self._disturbances:
                if first <= self.cycles:
                    here = 1 - here if level is None else level
                    there = here if everywhere else there
        for peer in self.peers:
            peer.cycle(there)
        return here

    def _record(self):
        node = self.node
        pins = (node.timer.sent | self.settings.monitor, int(not node.pending))
        shown = (*pins, node.tec, node.rec, node.fault_state, node.last_error, node.tx_result)
        if shown != self._shown:
            for name, old, new in zip(OUTPUTS, self._shown, shown, strict=True):
                if old != new:
                    self.outputs[name].append((self.cycles, new))
            self._shown = shown
