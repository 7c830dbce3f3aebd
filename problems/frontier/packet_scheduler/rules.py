"""The rules of the specification, checked over every interval.

Each bound limits a sum over an interval's slots. So it is enough to keep, for each bound, the worst
sum of any interval that ends at the present slot.
"""

import math
from typing import NamedTuple

from domain import fail

UNIT = math.lcm(*range(1, 76))
"""Parts of a byte in which every entitlement is a whole number."""


class Fields(NamedTuple):
    weight: int = 1
    priority: int = 0
    burst: int = 0
    cap: int = 0
    rate: int = 0

    @property
    def word(self):
        return self.weight | self.priority << 4 | self.burst << 8 | self.cap << 16 | self.rate << 24


class Node:
    def __init__(self, name, address):
        self.name, self.address, self.fields = name, address, Fields()
        self.level, self.ready, self.longest = 0, False, 0
        self.shortfalls = []
        """Rule 7: for each w from 1 to the present WEIGHT, the worst 63 E - 64 X, in UNITs."""
        self.behind = {}
        """Rule 6: for each sibling j, the worst left side, times 64 w(i) w(j)."""
        self.siblings = None

    @property
    def capped(self):
        return self.level > 256 * self.fields.burst

    @property
    def shortfall(self):
        """In bytes, rounded up."""
        return -(-max(self.shortfalls, default=0) // (64 * UNIT))

    def write(self, fields):
        if fields[:2] != self.fields[:2]:
            self.behind = {}
            for other in self.siblings.nodes:
                other.behind.pop(self, None)
        if fields.priority != self.fields.priority:
            self.shortfalls = []
        self.fields = fields


class Queue(Node):
    def __init__(self, number):
        super().__init__(f"queue {number}", 4 * number)
        self.head, self.paused, self.waiting = 0, False, False
        self.over = self.under = None
        """Rule 5: the worst C - rT and rT - C, in eighths. None until an interval can start."""

    def write(self, fields):
        if fields.rate != self.fields.rate:
            self.over = self.under = None
        super().write(fields)

    def check_rate(self, cycles):
        """At a slot, `cycles` after the one before it."""
        rate = self.fields.rate
        self.over = 0 if self.over is None else max(0, self.over - rate * cycles)
        if not self.waiting:
            self.under = None
        else:
            self.under = 0 if self.under is None else max(0, self.under + rate * cycles)
        allowed = 10 * rate + 16 * self.longest
        for worst, word in ((self.over, "above"), (self.under or 0, "below")):
            if worst > allowed:
                fail(
                    f"rule 5 (guaranteed rate): in an interval that ends at this slot, {self.name} "
                    f"got {worst / 8} committed bytes {word} its rate. With RATE {rate} and "
                    f"m = {self.longest}, the bound is {allowed / 8}"
                )


class Siblings:
    def __init__(self, nodes):
        self.nodes, self._peaks = nodes, ({}, {})
        for node in nodes:
            node.siblings = self

    def check(self):
        """At a slot, before its grant."""
        busy = [False, False]
        for node in self.nodes:
            if not node.ready:
                node.shortfalls, node.behind = [], {}
                continue
            weight, priority = node.fields[:2]
            busy[priority], peaks = True, self._peaks[priority]
            peaks[node] = max(weight, peaks.get(node, 0))
            node.shortfalls = (node.shortfalls + [0] * weight)[:weight]
            if node.shortfall > node.longest + 264:
                fail(
                    f"rule 7 (share): in an interval that ends at this slot, {node.name} got "
                    f"{node.shortfall} bytes less than 63/64 of its entitlement. "
                    f"With m = {node.longest}, the bound is {node.longest + 264}"
                )
            for other, worst in node.behind.items():
                theirs = other.fields.weight
                allowed = 256 * (weight + theirs + max(weight, theirs))
                if worst > 64 * allowed:
                    fail(
                        f"rule 6 (fairness): in an interval that ends at this slot, with i = "
                        f"{node.name} and j = {other.name}, of weights {weight} and {theirs}, the "
                        f"left side is {worst / (64 * weight * theirs):.1f}. The bound is "
                        f"{allowed / (weight * theirs):.1f}"
                    )
        for peaks, is_busy in zip(self._peaks, busy, strict=True):
            if not is_busy:
                peaks.clear()

    def serve(self, winner, length):
        """An excess packet."""
        if not winner.ready:
            fail(f"rule 2 (caps): an excess packet was granted, but {winner.name} is capped")
        priority = winner.fields.priority
        part = 63 * length * UNIT // sum(self._peaks[priority].values())
        for node in self.nodes:
            if node.ready and node.fields.priority > priority:
                fail(f"rule 3 (priority): {winner.name} was served while {node.name} was ready")
            if node.ready and node.fields.priority == priority:
                node.shortfalls = [worst + w * part for w, worst in enumerate(node.shortfalls, 1)]
                if node is not winner:
                    gain = 63 * length * node.fields.weight
                    node.behind[winner] = node.behind.get(winner, 0) + gain
        served = 64 * length * UNIT
        winner.shortfalls = [max(0, worst - served) for worst in winner.shortfalls]
        for other, worst in winner.behind.items():
            winner.behind[other] = max(0, worst - 64 * length * other.fields.weight)


class Scoreboard:
    def __init__(self, groups, size):
        self.queues = [Queue(q) for q in range(groups * size)]
        self.groups = [Node(f"group {g}", 64 + 4 * g) for g in range(groups)]
        self.nodes = self.queues + self.groups
        for g, group in enumerate(self.groups):
            group.queues = self.queues[g * size : (g + 1) * size]
            for queue in group.queues:
                queue.group = group
        self._sets = [Siblings(self.groups), *(Siblings(group.queues) for group in self.groups)]
        self._last_slot = 0

    def slot(self, now, winner, committed):
        """Judges a slot. `winner` is the queue that was granted, or None."""
        for queue in self.queues:
            queue.waiting = bool(queue.head) and not queue.paused
            queue.ready = queue.waiting and not queue.capped
            queue.longest = max(queue.longest, queue.head)
            queue.group.longest = max(queue.group.longest, queue.head)
            queue.check_rate(now - self._last_slot)
        self._last_slot = now
        for group in self.groups:
            group.ready = not group.capped and any(queue.ready for queue in group.queues)
        for siblings in self._sets:
            siblings.check()
        if winner is None:
            for group in self.groups:
                if group.ready:
                    fail(f"rule 4 (work conservation): no grant, although {group.name} is ready")
        elif not winner.waiting:
            fail(f"rule 1 (legality): {winner.name} was granted, but it is empty or paused")
        elif not committed:
            winner.siblings.serve(winner, winner.head)
            winner.group.siblings.serve(winner.group, winner.head)
        elif not winner.fields.rate:
            fail(f"rule 1 (legality): a committed packet from {winner.name}, whose RATE is 0")
        else:
            winner.over += 8 * winner.head
            winner.under -= 8 * winner.head

    def edge(self, winner):
        """Moves the levels at any edge."""
        for node in self.nodes:
            if node.level:
                cap = node.fields.cap
                node.level = max(0, node.level - cap) if cap else 0
        for node in (winner, winner.group) if winner else ():
            if node.fields.cap:
                node.level = min(8191, node.level + 8 * winner.head)
