"""Drives the receive line, plays the RAM and the reader, and checks every delivered beat."""

import random
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from domain import byte_mask, fail
from frames import IDLE, PAUSE_GROUP, PAUSE_TYPE, PREAMBLE, START, TAG_TYPE, TERMINATE, fcs, pack
from streams import Sink

GOOD, CUT, BAD_END, BAD_FCS, SHORT, LONG = range(6)
ROOM, HELD_INSIDE, RAM_WORDS, RAM_BITS = 64, 6, 32, 176
MASKS = [byte_mask(keep) for keep in range(256)]


class Beat(NamedTuple):
    data: int
    keep: int
    last: int
    status: int
    tagged: int
    tci: int

    def __str__(self):
        return ", ".join(f"{name} {value:#x}" for name, value in self._asdict().items())


@dataclass
class LineFrame:
    data: bytes
    """With the FCS."""
    end: int = TERMINATE
    preamble: bytes = PREAMBLE
    after: tuple = (IDLE,) * 4
    """What follows the end. Idles then fill the line up to lane 0 or 4."""

    lane: int = 0
    first_edge: int = 0
    """The edge that brings byte 0."""

    def __str__(self):
        tag = " with a tag" * self.tagged
        return f"a frame of length {len(self.data)}{tag} that started in lane {self.lane}"

    @property
    def tagged(self):
        return self.data[12:14] == TAG_TYPE

    def arrival(self, beat):
        return self.first_edge + beat + 2

    def status(self, max_length):
        if self.end != TERMINATE:
            return BAD_END
        if self.data[-4:] != fcs(self.data[:-4]):
            return BAD_FCS
        if len(self.data) < 64:
            return SHORT
        return LONG if len(self.data) > max_length + 4 * self.tagged else GOOD

    def beats(self, max_length):
        data = self.data[:12] + self.data[16 if self.tagged else 12 : -4]
        tag = (1, int.from_bytes(self.data[14:16], "big")) if self.tagged else (0, 0)
        for at in range(0, len(data), 8):
            part = data[at : at + 8]
            ending = (1, self.status(max_length)) if at + 8 >= len(data) else (0, 0)
            yield Beat(int.from_bytes(part, "little"), (1 << len(part)) - 1, *ending, *tag)


class Ram:
    def __init__(self, domain):
        self.unread = set()
        self._domain, self._answered = domain, False
        self._words = [random.getrandbits(RAM_BITS) for _ in range(RAM_WORDS)]
        domain.drive("ram_rdata", 0)

    def step(self):
        domain = self._domain
        if self._answered:
            domain.drive("ram_rdata", random.getrandbits(RAM_BITS))
        self._answered = False
        if not domain.read("ram_en"):
            return
        address = domain.read("ram_addr")
        if domain.read("ram_we"):
            text = domain.bits("ram_wdata")  # bits that the layout leaves unused may be X
            self._words[address] = int(text.replace("X", "0").replace("Z", "0"), 2)
            self.unread.add(address)
        else:
            domain.drive("ram_rdata", self._words[address])
            self.unread.discard(address)
            self._answered = True


class Receive:
    """What the design dropped shows only later, so each beat is judged by a record of the past."""

    def __init__(self, domain, timer, address, max_length, frames, lead, reader, waits):
        """`lead` is the characters before the first frame."""
        self._domain, self._timer, self._ram = domain, timer, Ram(domain)
        self._sink = Sink(domain, "m_tvalid", "m_tready", self._read_beat, reader, waits)
        self._expected, self._position = deque(), 0  # frames with their beats; the next beat
        self._pauses, self._crossing = {}, {}  # by the edge of `rx_clk`
        self._taken, self._passed_over = 0, (None, None)
        self._before = [(0, 0)]  # by edge: the beats taken, and the words unread, before it
        line = list(lead)
        for frame in frames:
            line += [IDLE] * (-len(line) % 4)
            frame.lane, frame.first_edge = len(line) % 8, len(line) // 8 + 2
            line += [START, *frame.preamble, *frame.data]
            self._expect(frame, len(line) // 8 + 1, address, max_length)
            line += [frame.end, *frame.after]
        line += [IDLE] * (-len(line) % 8 + 48)
        self._words = deque(pack(line[at : at + 8]) for at in range(0, len(line), 8))
        self._drive_line()

    @property
    def done(self):
        return not (self._words or self._expected)

    def step(self):
        now = self._domain.now
        self._before.append((self._taken, len(self._ram.unread)))
        self._ram.step()
        self._drive_line()
        if now in self._pauses:
            self._crossing[now + 4] = self._timer.obey(self._pauses[now])
        if now in self._crossing:
            self._timer.set_deadline(self._crossing[now])
        taken = self._sink.step()
        if self._sink.offered is None:
            self._check_nothing_is_due()
        elif self._sink.fresh:
            self._check_offer(self._sink.offered)
        if taken:
            self._taken += 1
            self._position = 0 if taken.last else self._position + 1
            if taken.last:
                self._expected.popleft()

    def _expect(self, frame, end_edge, address, max_length):
        data = frame.data
        if len(data) < 20:
            return
        if data[:6] not in (PAUSE_GROUP, address) or data[12:16] != PAUSE_TYPE:
            self._expected.append((frame, list(frame.beats(max_length))))
        elif frame.status(max_length) == GOOD:
            self._pauses[end_edge] = int.from_bytes(data[16:18], "big")

    def _drive_line(self):
        if self._words:
            data, control = self._words.popleft()
            self._domain.drive("xgmii_rxd", data)
            self._domain.drive("xgmii_rxc", control)

    def _read_beat(self):
        read = self._domain.read
        keep, last, tagged = read("m_tkeep"), read("m_tlast"), read("m_tagged")
        status, tci = last and read("m_status"), tagged and read("m_tci")
        return Beat(read("m_tdata", MASKS[keep]), keep, last, status, tagged, tci)

    def _taken_before(self, edge):
        return self._before[min(edge, self._domain.now)][0]

    def _may_drop(self, frame, beats):
        """For a frame with no undelivered beat ahead of it."""
        arrived = range(min(len(beats), self._domain.now - frame.arrival(0) + 1))
        return beats[-1].status != GOOD or any(
            self._taken + k - self._taken_before(frame.arrival(k)) >= ROOM for k in arrived
        )

    def _check_nothing_is_due(self):
        while self._expected:
            frame, beats = self._expected[0]
            if (since := self._domain.now - frame.arrival(self._position)) < 2:
                return
            if self._position or not self._may_drop(frame, beats):
                fail(
                    f"line rate and latency: `m_tvalid` is low, but beat {self._position} of "
                    f"{frame} is due, and may not be dropped. It arrived {since} edges ago"
                )
            self._expected.popleft()
            self._passed_over = frame, beats[0].data

    def _skip_dropped_frames(self, beat):
        """The frames of the stimulus all differ in their first beat."""
        if beat.data == self._passed_over[1]:
            fail(
                f"line rate and latency: {self._passed_over[0]} is offered after all, though "
                "`m_tvalid` was low while its beat 0 was due"
            )
        firsts = (beats[0].data for _, beats in self._expected)
        for _ in range(next((n for n, data in enumerate(firsts) if data == beat.data), 0)):
            frame, beats = self._expected.popleft()
            if not self._may_drop(frame, beats):
                fail(f"{frame} is dropped, though it is good and none of its beats was crowded")

    def _check_offer(self, beat):
        if not self._position:
            self._skip_dropped_frames(beat)
        if not self._expected or self._domain.now < self._expected[0][0].first_edge:
            fail(f"a beat is offered ({beat}), but no frame is there to be delivered")
        frame, beats = self._expected[0]
        wanted, arrival = beats[self._position], frame.arrival(self._position)
        ahead = self._taken - self._taken_before(arrival)
        if beat != wanted and (ahead < ROOM or beat != wanted._replace(last=1, status=CUT)):
            fail(
                f"the output has {beat}, but next is beat {self._position} of {frame}: {wanted}. "
                f"It arrived behind {ahead} beats, so it is {'not ' * (ahead < ROOM)}crowded"
            )
        if arrival + 2 <= self._domain.now:
            self._check_backlog(frame, beat, arrival + 2)

    def _check_backlog(self, frame, beat, edge):
        """At the first edge at which the offered beat was due."""
        taken, unread = self._before[edge]
        due = self._taken + 1 - taken
        if beat.status != GOOD and due > self._position + 1:
            fail(
                f"faulty frames: {frame} is delivered with status {beat.status}. It must be "
                "dropped whole, since an earlier frame was still due 2 edges after its last beat "
                "arrived"
            )
        if due > HELD_INSIDE + 2 * unread:
            fail(
                f"storage: {self._domain.now - edge} edges ago, {due} beats were due, with "
                f"{unread} unread words in the RAM. The module may hold only {HELD_INSIDE}"
            )
