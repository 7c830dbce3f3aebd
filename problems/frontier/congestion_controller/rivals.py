"""The flows that share the bottleneck with the design."""

from collections import defaultdict

CLEAN, MARKED, DROPPED = range(3)


class Rival:
    """A window-based flow. `kind` is "Reno" or "DCTCP"."""

    def __init__(self, kind):
        self._kind, self._feedback = kind, defaultdict(list)
        self._window, self._alpha, self._outstanding, self._cut_at = 4.0, 0.5, 0, 0

    def tell(self, due, sent_at, fate):
        self._feedback[due].append((sent_at, fate))

    def step(self, now, active):
        """Returns whether it sends a packet at this edge."""
        for sent_at, fate in self._feedback.pop(now, ()):
            self._outstanding -= 1
            self._alpha += ((fate == MARKED) - self._alpha) / 32
            if fate == CLEAN:
                self._window += active / self._window
            elif sent_at >= self._cut_at:
                gentle = fate == MARKED and self._kind == "DCTCP"
                self._window = max(2, self._window * (1 - self._alpha / 2 if gentle else 0.5))
                self._cut_at = now
        sends = active and self._outstanding + 1 <= self._window
        self._outstanding += sends
        return sends
