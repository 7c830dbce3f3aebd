"""The far end of the connection."""

from collections import deque

from engine import Ack


class Receiver:
    """Acknowledges each transmission that arrives, in order, and at most one at an edge."""

    def __init__(self, engine):
        self._engine, self._acks = engine, deque()
        self._received, self._expected = set(), 0

    def receive(self, transmission, marked, due):
        """`due` is None if the acknowledgement vanishes. Returns whether the packet is new here."""
        new = transmission.packet not in self._received
        self._received.add(transmission.packet)
        while self._expected in self._received:
            self._expected += 1
        if due is not None:
            self._acks.append((due, Ack(transmission, self._expected, int(marked))))
        return new

    def step(self):
        if self._acks and self._acks[0][0] <= self._engine.domain.now + 1:
            _, ack = self._acks.popleft()
            if self._engine.may_answer(ack.answers):
                self._engine.offer(ack)
