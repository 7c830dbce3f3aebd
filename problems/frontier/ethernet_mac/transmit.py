"""Offers frames and pause requests, and checks every character on the transmit line."""

import math
import random
from collections import deque
from dataclasses import dataclass, field

from domain import fail
from frames import (
    ERROR,
    IDLE,
    PAUSE_GROUP,
    PAUSE_TYPE,
    PREAMBLE,
    START,
    TAG_TYPE,
    TERMINATE,
    fcs,
    show,
    unpack,
)
from streams import Source

BEAT = ("s_tdata", "s_tkeep", "s_tlast", "s_error", "s_tag", "s_tci")


@dataclass
class DataFrame:
    data: bytes
    tci: int | None = None
    error: bool = False
    delays: dict = field(default_factory=dict)
    """By beat, the cycles for which `s_tvalid` is low before it."""

    offered_at: int = 0
    bytes_taken: int = 0
    underrun: bool = False
    complete: bool = False

    def __str__(self):
        tag = "" if self.tci is None else ", `s_tag`"
        underrun = f", an underrun after {self.bytes_taken}" * self.underrun
        return f"a data frame ({len(self.data)} bytes{tag}{', `s_error`' * self.error}{underrun})"

    def beats(self):
        for at in range(0, len(self.data), 8):
            part, last = self.data[at : at + 8], at + 8 >= len(self.data)
            data = int.from_bytes(part + random.randbytes(8 - len(part)), "little")
            error = self.error if last else random.getrandbits(1)
            tag = random.getrandbits(1) if at else self.tci is not None
            tci = random.getrandbits(16) if at or self.tci is None else self.tci
            delay = self.delays.get(at // 8, 0)
            yield data, (1 << len(part)) - 1, last, error, tag, tci, at, self, delay

    def characters(self):
        data = self.data[: self.bytes_taken] if self.underrun else self.data
        data = data.ljust(60 if self.tci is None else 56, b"\0")
        if self.tci is not None:
            data = data[:12] + TAG_TYPE + self.tci.to_bytes(2, "big") + data[12:]
        return [*data, *([ERROR] * 4 if self.error or self.underrun else fcs(data))]


@dataclass
class Request:
    data: bytes
    offered_at: int = 0
    complete: bool = False

    def __str__(self):
        return f"a pause frame ({int.from_bytes(self.data[16:18], 'big')} quanta)"

    def characters(self):
        return [*self.data, *fcs(self.data)]


def _source(domain, valid, ready, fields, offers):
    """The last item of each offer is the number of idle cycles before it."""

    def pace():
        for offer in offers:
            yield from [False] * offer[-1]
            yield True
        while True:
            yield False

    source = Source(domain, valid, ready, fields, pace())
    source.queue.extend(offers)
    return source


class Transmit:
    def __init__(self, domain, timer, address, frames, requests):
        """Each of `requests` is the quanta, and the idle cycles before it is offered."""
        self._domain, self._timer = domain, timer
        beats = [beat for frame in frames for beat in frame.beats()]
        header = PAUSE_GROUP + address + PAUSE_TYPE
        asks = [
            (quanta, Request((header + quanta.to_bytes(2, "big")).ljust(60, b"\0")), delay)
            for quanta, delay in requests
        ]
        self._beats = _source(domain, "s_tvalid", "s_tready", BEAT, beats)
        self._asks = _source(domain, "pause_valid", "pause_ready", ["pause_quanta"], asks)
        self._unsent = len(frames) + len(requests)
        self._frames, self._requests = deque(), deque()  # offered, and not yet on the line
        self._taking = None
        self._characters, self._sending = None, None  # of the frame on the line
        self._started_at, self._paused_at_start = 0, False
        self._terminated_at, self._deficit = -math.inf, 0  # in characters

    @property
    def done(self):
        return not (self._unsent or self._taking)

    def step(self):
        paused = self._domain.read("paused")
        self._step_beats()
        self._step_requests()
        self._timer.step(paused, self._step_line(paused))

    def _step_beats(self):
        frame = self._taking
        if frame and not self._domain.read("s_tready"):
            if frame.underrun:
                fail(f"`s_tready` is low, but it must stay high until the last beat of {frame}")
        elif frame and not self._beats.offered:
            frame.underrun = frame.complete = True
        if taken := self._beats.step():
            last, at, frame = taken[2], taken[6], taken[7]
            self._taking = None if last else frame
            if not frame.underrun:
                frame.bytes_taken, frame.complete = at + 8, last
        if self._beats.offered:
            self._note_offer(self._beats.offered[-2], self._frames)

    def _step_requests(self):
        if taken := self._asks.step():
            taken[-2].complete = True
        if self._asks.offered:
            self._note_offer(self._asks.offered[-2], self._requests)
        late = self._domain.now >= self._started_at + 4
        if late and isinstance(self._sending, Request) and not self._sending.complete:
            fail(f"the request for {self._sending} is not taken by the fourth edge after its /S/")

    def _note_offer(self, frame, waiting):
        if not frame.offered_at:
            frame.offered_at = self._domain.now + 1
            waiting.append(frame)

    def _step_line(self, paused):
        """Returns whether the word has part of a data frame, after the word with its /S/."""
        control = self._domain.read("xgmii_txc")
        word = unpack(self._domain.read("xgmii_txd"), control)
        if self._sending and not control:
            self._characters.extend(word)
            if len(self._characters) > len(self._sending.data) + 80:
                self._finish()
            return isinstance(self._sending, DataFrame)
        data_on_line = False
        for lane, character in enumerate(word):
            if self._characters is None:
                self._check_gap(lane, character, paused)
                continue
            self._characters.append(character)
            if len(self._characters) <= len(PREAMBLE):
                self._check_preamble()
                continue
            self._sending = self._sending or self._identify(character)
            data_on_line = isinstance(self._sending, DataFrame)
            if character == TERMINATE or len(self._characters) > len(self._sending.data) + 80:
                self._finish()
                self._terminated_at = 8 * self._domain.now + lane
        return data_on_line

    def _check_gap(self, lane, character, paused):
        if character != IDLE and (character != START or lane % 4):
            fail(f"lane {lane} has {show(character)} between frames, where the line must be idle")
        if lane % 4:
            return
        now = self._domain.now
        gap = 8 * now + lane - self._terminated_at
        deficit = max(0, self._deficit + 12 - gap)
        if character == START:
            if deficit > 3:
                fail(f"a gap of {gap} takes the deficit from {self._deficit} to {deficit}, over 3")
            self._characters, self._deficit = [], deficit
            self._started_at, self._paused_at_start = now, paused
        elif deficit <= 3:
            ready = _oldest(self._requests, now - 2)
            if ready := ready or (not paused and _oldest(self._frames, now - 2)):
                after = f"a gap of {gap} with a deficit of {self._deficit}"
                fail(
                    f"line rate and latency: no frame starts in lane {lane}, after "
                    f"{after if gap < math.inf else 'a reset'}, though {ready} is ready. It was "
                    f"first offered {now - ready.offered_at} edges ago"
                )

    def _check_preamble(self):
        at = len(self._characters) - 1
        if self._characters[at] != PREAMBLE[at]:
            fail(f"the preamble has {show(self._characters[at])} in place of {PREAMBLE[at]:#x}")

    def _identify(self, first_byte):
        """No data frame of the stimulus begins like a pause frame."""
        is_pause = first_byte == PAUSE_GROUP[0]
        waiting = self._requests if is_pause else self._frames
        if not _oldest(waiting, self._started_at - 1):
            kind = "pause request" if is_pause else "data frame"
            fail(f"a frame begins with {show(first_byte)}, but no {kind} was on offer for it")
        if not is_pause and self._paused_at_start:
            fail(f"priority: {waiting[0]} started at an edge with `paused` high")
        if not is_pause and (request := _oldest(self._requests, self._started_at - 2)):
            fail(f"priority: {waiting[0]} started while {request} was ready")
        return waiting.popleft()

    def _finish(self):
        frame, wanted = self._sending, [*self._sending.characters(), TERMINATE]
        sent = self._characters[len(PREAMBLE) :]
        for at, (character, right) in enumerate(zip(sent, wanted, strict=False)):
            if character != right:
                part = ", in the place of the FCS" * (len(wanted) - 5 <= at < len(wanted) - 1)
                fail(f"{frame} has {show(character)} as byte {at}{part}, but needs {show(right)}")
        if not frame.complete:
            fail(f"{frame} has ended on the line, but its last beat has not been taken")
        self._characters = self._sending = None
        self._unsent -= 1


def _oldest(waiting, edge):
    """The first of them, if it was offered at that edge or before."""
    return waiting[0] if waiting and waiting[0].offered_at <= edge else None
