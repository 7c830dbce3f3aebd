"""The golden model's bit timing: from the levels of quanta to the values of bits."""

from collections import deque
from dataclasses import dataclass

HARD = {"integration", "bus-off", "idle", "suspension", "intermission 3"}
UNLIMITED = 99
LONGEST_DELAY = 63


@dataclass(frozen=True)
class Settings:
    nom_prescale: int = 1
    nom_seg1: int = 2
    nom_seg2: int = 1
    nom_sjw: int = 1
    data_prescale: int = 1
    data_seg1: int = 1
    data_seg2: int = 1
    data_sjw: int = 1
    tdc_enable: int = 0
    tdc_offset: int = 0
    exception_enable: int = 0
    monitor: int = 0
    restricted: int = 0

    def timing(self, fast):
        """seg1, seg2 and sjw."""
        if fast:
            return self.data_seg1, self.data_seg2, self.data_sjw
        return self.nom_seg1, self.nom_seg2, self.nom_sjw

    def prescale(self, fast):
        return self.data_prescale if fast else self.nom_prescale

    def bit_cycles(self, fast=False):
        return self.prescale(fast) * (1 + sum(self.timing(fast)[:2]))


class BitTimer:
    """Keeps the tick numbers of the present bit's quantum 0, sample point and end."""

    def __init__(self, settings, node):
        self.now, self.sent, self.bits = 0, 1, 0
        self.cycles, self.next_tick = 0, settings.nom_prescale
        self._settings, self._node = settings, node
        self._first, self._sample, self._end = 1, 1 + settings.nom_seg1, None
        self._level, self._may_sync = 1, True
        self._res_started, self._delay = 0, LONGEST_DELAY
        self._comparisons, self._differs = deque(), False

    def cycle(self, level):
        cycles = self.cycles = self.cycles + 1
        if not level and cycles - self._res_started < self._delay:
            self._delay = cycles - self._res_started
        if self._comparisons and self._comparisons[0][0] == cycles:
            self._differs |= self._comparisons.popleft()[1] != level
        if cycles == self.next_tick:
            self._tick(level & self.sent if self._settings.monitor else level)
            self.next_tick += self._settings.prescale(self._node.fast)

    def _tick(self, level):
        now = self.now = self.now + 1
        if level < self._level:
            self._fall()
        self._level = level
        if now == self._sample:
            self._take(level)
        elif now == self._end:
            self._start(now + 1)

    def _fall(self):
        node = self._node
        node.quiet_bits = 0
        if not self._may_sync or (node.fast and node.transmitter):
            return
        hard = node.place in HARD or node.after_fdf
        sjw = UNLIMITED if hard else self._settings.timing(node.fast)[2]
        if self._end is None:
            if self.now > self._first and not self.sent:
                return
            self._sample += min(self.now - self._first, sjw)
        elif self._end - self.now < sjw:
            self._start(self.now)
        else:
            self._end -= sjw
        self._may_sync = False

    @property
    def _compensates(self):
        return self._node.fast and self._node.sending and self._settings.tdc_enable

    def _take(self, level):
        value = self.sent if self._compensates else level
        self._node.sample(value, self._differs)
        if not self._node.fast:
            self._comparisons.clear()
            self._differs = False
        self._may_sync = bool(value)
        self._end = self.now + self._settings.timing(self._node.fast)[1]

    def _start(self, first):
        node = self._node
        self.sent = node.start_bit()
        self.bits += 1
        self._first, self._end = first, None
        self._sample = first + self._settings.timing(node.fast)[0]
        if node.place == "res":
            self._res_started, self._delay = self.cycles, LONGEST_DELAY
        if self._compensates:
            due = self.cycles + self._delay + self._settings.tdc_offset
            self._comparisons.append((due, self.sent))
