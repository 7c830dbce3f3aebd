"""The specification's table of trials, and the statistic that each one limits."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from link import QAM16, QAM64, QPSK, Air, corners, spread

MOST_LOST = 3  # missed bursts in a trial, and also false packets


@dataclass(frozen=True)
class Trial:
    name: str
    mode: int
    snr_db: float
    channels: Callable
    bursts: int
    lengths: tuple
    set_aside: int
    error_rate: float

    def air(self):
        air, (low, high) = Air(), self.lengths
        lengths = [low + (high - low) * n // (self.bursts - 1) for n in range(self.bursts)]
        random.shuffle(lengths)
        for length, channel in zip(lengths, self.channels(self.bursts), strict=True):
            air.send(self.mode, length, channel, self.snr_db)
        air.close()
        return air

    def counted(self, bursts, errors):
        """The wrong bits and all the bits of the bursts that count. None is a missed burst."""
        found = [
            (e, 8 * len(b.payload)) for b, e in zip(bursts, errors, strict=True) if e is not None
        ]
        kept = sorted(found)[: self.bursts - self.set_aside]
        return sum(wrong for wrong, _ in kept), sum(bits for _, bits in kept)


TRIALS = [
    Trial("QPSK in noise", QPSK, 8, spread, 10, (64, 128), 3, 0.0129),
    Trial("16-QAM at the limits", QAM16, 16, corners, 36, (96, 192), 6, 0.0052),
    Trial("64-QAM at the limits", QAM64, 23.5, corners, 48, (160, 256), 12, 0.0042),
]
