"""How far a long run has got, and how long it has to go."""

import time
from collections import deque
from collections.abc import Callable

_EVERY_S = 60
_REMEMBERED = 10


class Progress:
    def __init__(self, samples: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._samples, self._done, self._clock = samples, 0, clock
        # Only the recent pace counts, since a resumed run races through its cached start.
        self._marks = deque([(clock(), 0)], maxlen=_REMEMBERED)

    def advance(self, samples: int) -> str:
        """Counts an item's samples as judged. About once a minute, it gives a line to print."""
        self._done += samples
        now, left = self._clock(), self._samples - self._done
        if now - self._marks[-1][0] < _EVERY_S or left <= 0:
            return ""
        since, before = self._marks[0]
        self._marks.append((now, self._done))
        hours, minutes = divmod(
            max(1, round(left * (now - since) / (self._done - before) / 60)), 60
        )
        return (
            f"hwgen has judged {self._done:,} of {self._samples:,} samples; about "
            f"{f'{hours} h ' * bool(hours)}{minutes} min left"
        )
