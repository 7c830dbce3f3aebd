"""The neighbours: a sender at each input, and a receiver at each output."""

import random
from collections import deque
from dataclasses import dataclass

ESCAPE, ADAPTIVE, URGENT = VCS = range(3)
EAST, WEST, NORTH, SOUTH, LOCAL = PORTS = range(5)


@dataclass
class Packet:
    created: int
    x: int
    y: int
    flits: int
    arrived: int = 0
    departed: int = 0
    route: tuple | None = None
    """The output and VC on which its head left."""


def minimal_outputs(here, x, y):
    """The XY output comes first."""
    closer = (x > here[0], x < here[0], y > here[1], y < here[1])
    return [port for port, leads_closer in enumerate(closer) if leads_closer] or [LOCAL]


class Sender:
    """A subclass's `choose(now)` gives the VC that sends next, and starts a packet if needed."""

    def __init__(self, latency):
        self.credits, self.unfinished = [0] * 3, [None] * 3
        self._latency, self._on_the_link = latency, {}

    def give_credit(self, now, vc):
        self._on_the_link[now + self._latency] = vc

    def step(self, now):
        """The VC and packet of the flit that arrives at the edge `now`, if any."""
        if now in self._on_the_link:
            self.credits[self._on_the_link.pop(now)] += 1
        vc = self.choose(now)
        if vc is None:
            return None
        packet = self.unfinished[vc]
        self.credits[vc] -= 1
        packet.arrived += 1
        if packet.arrived == packet.flits:
            self.unfinished[vc] = None
        return vc, packet


class QueueSender(Sender):
    """The sender of the performance workloads."""

    def __init__(self, latency, bulk, urgent):
        super().__init__(latency)
        self._bulk, self._urgent = (deque(Packet(*p) for p in queue) for queue in (bulk, urgent))

    def choose(self, now):
        credits, unfinished = self.credits, self.unfinished
        if not unfinished[URGENT] and self._urgent and self._urgent[0].created <= now:
            unfinished[URGENT] = self._urgent.popleft()
        for vc in (URGENT, ADAPTIVE, ESCAPE):
            if unfinished[vc] and credits[vc]:
                return vc
        for vc in (ADAPTIVE, ESCAPE) if self._bulk else ():
            if credits[vc] >= (self._bulk[0].flits if vc == ADAPTIVE else 1):
                unfinished[vc] = self._bulk.popleft()
                return vc
        return None


class RandomSender(Sender):
    """Sends any legal packet. `paces` has one for each VC, and `wanted` filters the XY outputs."""

    def __init__(self, latency, here, port, paces, lengths, wanted):
        super().__init__(latency)
        self._paces, self._lengths = paces, lengths
        self._destinations = [{} for _ in VCS]
        for node in range(64):
            outputs = minimal_outputs(here, *divmod(node, 8))
            turns_back_to_x = port in (NORTH, SOUTH) and outputs[0] in (EAST, WEST)
            if port not in outputs and outputs[0] in wanted:
                for vc in [ADAPTIVE] if turns_back_to_x else VCS:
                    self._destinations[vc].setdefault(tuple(outputs), []).append(divmod(node, 8))

    def choose(self, now):
        willing = [vc for vc in VCS if next(self._paces[vc]) and self.credits[vc]]
        if not willing:
            return None
        vc = random.choice(willing)
        if not self.unfinished[vc]:
            flits, groups = random.choice(self._lengths), list(self._destinations[vc].values())
            if not groups or (vc == ADAPTIVE and flits > self.credits[vc]):
                return None
            self.unfinished[vc] = Packet(now, *random.choice(random.choice(groups)), flits)
        return vc


class Receiver:
    """`paces` says, for each VC and edge, whether it may return a credit."""

    def __init__(self, latency, paces):
        self._latency, self._paces, self._due = latency, paces, [deque() for _ in VCS]

    def take(self, now, vc):
        self._due[vc].append(now + self._latency)

    def step(self, now):
        """The VC whose credit returns at the edge `now`, if any."""
        chosen = None
        for vc, due in enumerate(self._due):
            can_return = next(self._paces[vc]) and due and due[0] <= now
            if can_return and (chosen is None or vc == URGENT or due[0] < self._due[chosen][0]):
                chosen = vc
        if chosen is not None:
            self._due[chosen].popleft()
        return chosen
