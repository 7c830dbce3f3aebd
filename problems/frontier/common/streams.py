"""Valid/ready channels. Call `step()` on each once after every `await domain.cycle()`."""

import itertools
import random
from collections import deque

from domain import fail


def always():
    """A pace: for each cycle, whether the bench's side of a channel is willing."""
    return itertools.repeat(True)


def steady(rate):
    while True:
        yield random.random() < rate


def bursts(longest_run, longest_pause):
    while True:
        yield from [True] * random.randint(1, longest_run)
        yield from [False] * random.randint(1, longest_pause)


class Source:
    """Offers the tuples in `queue`, and holds each until it is taken. Idle fields are random."""

    def __init__(self, domain, valid, ready, fields, pace):
        """`ready` is None for a channel without back-pressure."""
        self.queue, self.offered, self.pace = deque(), None, pace
        self._domain, self._valid, self._ready, self._fields = domain, valid, ready, fields
        self._widths = [domain.width(name) for name in fields]
        self._show(None)

    def step(self):
        """Returns the tuple that was taken in the last cycle, if any."""
        taken = self.offered
        if taken and self._ready and not self._domain.read(self._ready):
            return None
        self.offered = self.queue.popleft() if next(self.pace) and self.queue else None
        if taken or self.offered:
            self._show(self.offered)
        return taken

    def _show(self, values):
        self._domain.drive(self._valid, values is not None)
        values = values or map(random.getrandbits, self._widths)
        for name, value in zip(self._fields, values, strict=False):  # the rest are a bench's notes
            self._domain.drive(name, value)


class Sink:
    """Takes transfers, and checks that an offer stays as it is until it is taken.

    `payload()` reads the fields of an offer, leaving out those bits that have no meaning.
    With `waits`, ready stays low until valid has been seen.
    """

    def __init__(self, domain, valid, ready, payload, pace, waits=False):
        self.pace, self.waits = pace, waits
        self.offered = None
        """The offer of the last cycle, whether it was taken or not."""
        self.fresh = False
        """Whether that was the offer's first cycle."""
        self._domain, self._valid, self._ready, self._payload = domain, valid, ready, payload
        self._held, self._willing = None, False
        domain.drive(ready, 0)

    def step(self, allowed=True):
        """Returns the payload that was taken in the last cycle, if any."""
        offered = self.offered = self._payload() if self._domain.read(self._valid) else None
        if self._held is not None and offered != self._held:
            now = "it fell" if offered is None else f"the offer became {_hex(offered)}"
            fail(
                f"`{self._valid}` offered {_hex(self._held)}, and {now} before `{self._ready}` "
                "took it. An offer must stay as it is until it is taken"
            )
        self.fresh = offered is not None and self._held is None
        taken, self._held = (offered, None) if self._willing else (None, offered)
        self._willing = next(self.pace) and allowed and not (self.waits and self._held is None)
        self._domain.drive(self._ready, self._willing)
        return taken


def _hex(payload):
    names = getattr(payload, "_fields", None)
    if names is None:
        return f"{payload:#x}"
    return " ".join(f"{name}={value:#x}" for name, value in zip(names, payload, strict=True))
