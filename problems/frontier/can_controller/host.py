"""The node's user, who offers frames, aborts them, and asks for pauses."""

import random
from collections import deque

MOMENTS = ("intermission 3", "suspension", "base identifier", "idle")


class Host:
    """`frames` is an iterator. `gap` is the longest wait between two of them, in bits."""

    def __init__(self, node, frames=(), gap=0, aborts=0.0, busy=0.0):
        self.frames, self.gap, self.aborts, self.busy = iter(frames), gap, aborts, busy
        self.frame, self.loaded, self._aborting = None, 0, 0
        self._node, self._words, self._offered = node, deque(), False
        self._wait, self._moment, self._just_taken = 0, False, False

    def offer(self, drive):
        """Drives the next cycle's inputs, and returns what that clock edge does to the frame."""
        node, abort = self._node, 0
        if self.aborts or self._aborting:
            abort = int(random.random() < self.aborts * (8 if node.place in MOMENTS else 1))
            self._aborting = abort
            drive("tx_abort", abort)
        if self.busy and random.random() < 0.2:
            node.rx_busy = int(random.random() < self.busy)
            drive("rx_busy", node.rx_busy)
        if not self._offered:
            self._advance(drive)
            if self._just_taken and not self._offered:
                drive("s_axis_tvalid", 0)
                drive("s_axis_tdata", random.getrandbits(32))
                drive("s_axis_tlast", random.getrandbits(1))
            self._just_taken = False
        if node.pending or not self._offered:
            return None, abort and node.pending
        self._words.popleft()
        self._offered, self._wait = False, random.choice((0, 0, 1, 2))
        self._just_taken = True
        if self._words:
            return None, False
        self.loaded += 1
        self._wait = random.randint(0, self.gap * node.settings.bit_cycles())
        return self.frame, False

    def _advance(self, drive):
        if self._wait:
            self._wait -= 1
            return
        if not self._words:
            self.frame = next(self.frames, None)
            if not self.frame:
                self._wait = 10
                return
            self._words.extend(self.frame.words_to_send())
            self._moment = self.gap and random.random() < 0.4
        # Some last beats wait until they race with a SOF.
        last = len(self._words) == 1
        if last and self._moment and (self._node.place not in MOMENTS or random.random() < 0.6):
            return
        self._offered = True
        drive("s_axis_tvalid", 1)
        drive("s_axis_tdata", self._words[0])
        drive("s_axis_tlast", int(last))
