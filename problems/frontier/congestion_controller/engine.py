"""The design's ports, and the scoreboard of the rules that hold under any congestion control."""

import random
from collections import deque
from typing import NamedTuple

from domain import fail
from streams import Sink, Source, always

PSNS = 4096
LAG = 4
PATIENCE = 80
PATIENCE_WITH_CONTROL = 256
OLDEST_ANSWERED = 100


class Settings(NamedTuple):
    control: int
    first_psn: int
    window: int
    rate: int
    burst: int
    timeout: int


class Descriptor(NamedTuple):
    psn: int
    resend: int
    tag: int


class Transmission(NamedTuple):
    """`serial` counts transmissions from 0, and `packet` counts packets from 0. Neither wraps."""

    serial: int
    packet: int
    resend: int
    tag: int


class Ack(NamedTuple):
    answers: Transmission
    expected: int
    marked: int


class Engine:
    """The design, from one reset to the next."""

    def __init__(self, domain, settings, post=None, tx=None, done=None, waits=False):
        """`post`, `tx` and `done` are the paces of the three streams."""
        self.settings = settings
        self.domain, domain.now = domain, 0
        for name, value in settings._asdict().items():
            domain.drive(f"cfg_{name}", value)
        post_ports = "s_axis_post_tvalid", "s_axis_post_tready", ["s_axis_post_tdata"]
        self.posts = Source(domain, *post_ports, post or always())
        self._tx = Sink(
            domain, "m_axis_tx_tvalid", "m_axis_tx_tready", self._descriptor, tx or always(), waits
        )
        self._done = Sink(
            domain,
            "m_axis_done_tvalid",
            "m_axis_done_tready",
            self._done_psn,
            done or always(),
            waits,
        )
        domain.drive("s_axis_ack_tvalid", 0)
        domain.drive("s_axis_ack_tdata", 0)
        domain.drive("s_axis_ack_tuser", 0)
        self.posted = self.sent = self.completed = self.issued = self.expected = 0
        self._expected_history = deque([0] * LAG, LAG)
        self._acked_at, self._lost_at = {}, {}
        self._in_flight = deque()
        self._ack = self._offered = None
        self.quiet = self._debt = self._idle = self._post_wait = self._done_wait = 0

    async def cycle(self):
        """Returns the transmission that was taken at this edge, if any."""
        await self.domain.cycle()
        taken, drained = self._tx.step(), self.sent == self.posted
        self._debt = max(0, self._debt - self.settings.rate)
        if self._tx.fresh:
            self._issue(self._tx.offered)
        self._check_progress()
        self._check_completions()
        self._check_posts(drained)
        self.quiet = 0 if self._ack or self._tx.fresh else self.quiet + 1
        if self.quiet == self.settings.timeout:
            self._land(self.issued)
        if self._ack:
            self._take_ack()
        self._expected_history.append(self.expected)
        return self._offered if taken else None

    def may_answer(self, transmission):
        """Whether an acknowledgement of it at the next edge is sure to be young enough."""
        return self.issued - transmission.serial < OLDEST_ANSWERED

    def offer(self, ack):
        """Drives an acknowledgement for the next edge."""
        self._ack = ack
        psn, expected = self._psn(ack.answers.packet), self._psn(ack.expected)
        self.domain.drive("s_axis_ack_tvalid", 1)
        self.domain.drive("s_axis_ack_tdata", ack.marked << 24 | expected << 12 | psn)
        self.domain.drive("s_axis_ack_tuser", ack.answers.tag)

    def _psn(self, packet):
        return (self.settings.first_psn + packet) % PSNS

    def _descriptor(self):
        data = self.domain.read("m_axis_tx_tdata")
        return Descriptor(data % PSNS, data // PSNS, self.domain.read("m_axis_tx_tuser"))

    def _done_psn(self):
        return self.domain.read("m_axis_done_tdata")

    def _take_ack(self):
        ack, self._ack = self._ack, None
        self.domain.drive("s_axis_ack_tvalid", 0)
        self.domain.drive("s_axis_ack_tdata", random.getrandbits(25))
        self.domain.drive("s_axis_ack_tuser", random.getrandbits(16))
        for packet in (ack.answers.packet, *range(self.expected, ack.expected)):
            self._acked_at.setdefault(packet, self.domain.now)
        self.expected = ack.expected
        self._land(ack.answers.serial + 1)

    def _land(self, end):
        while self._in_flight and self._in_flight[0].serial < end:
            packet = self._in_flight.popleft().packet
            if packet not in self._acked_at:
                self._lost_at[packet] = self.domain.now

    def _lost(self):
        """The lost packets, in the order of their transmissions."""
        return [packet for packet in self._lost_at if packet not in self._acked_at]

    def _issue(self, descriptor):
        known = self.domain.now - LAG
        self._lost_at = {
            packet: edge
            for packet, edge in self._lost_at.items()
            if self._acked_at.get(packet, known + 1) > known
        }
        if descriptor.resend:
            packet = self._check_resend(descriptor.psn)
        else:
            packet = self._check_new(descriptor.psn, known)
        self._debt += 256
        if self._debt > 256 * self.settings.burst:
            fail(f"PSN {descriptor.psn} is issued sooner than the shaper allows: {self.settings}")
        self._offered = Transmission(self.issued, packet, descriptor.resend, descriptor.tag)
        self._in_flight.append(self._offered)
        self.issued += 1

    def _check_resend(self, psn):
        for packet in self._lost_at:
            if self._psn(packet) == psn:
                del self._lost_at[packet]
                return packet
            if packet not in self._acked_at and psn in map(self._psn, self._lost_at):
                fail(f"PSN {psn} is resent before PSN {self._psn(packet)}, which went out earlier")
        return fail(f"PSN {psn} is resent, but only a lost packet may be")

    def _check_new(self, psn, known):
        if psn != self._psn(self.sent):
            fail(f"a new packet has PSN {psn}, but the next PSN is {self._psn(self.sent)}")
        if self.sent == self.posted:
            fail(f"PSN {psn} is issued, but has not been posted")
        if self.sent - self.expected >= self.settings.window:
            fail(f"PSN {psn} is outside the window, which starts at {self._psn(self.expected)}")
        for packet in self._lost():
            if self._lost_at[packet] <= known:
                fail(f"the new PSN {psn} is issued while PSN {self._psn(packet)} is lost")
        self.sent += 1
        return self.sent - 1

    def _check_progress(self):
        control = self.settings.control
        most, patience = (0, PATIENCE_WITH_CONTROL) if control else (63, PATIENCE)
        idle = (
            self._tx.offered is None
            and len(self._in_flight) <= most
            and (self.sent < min(self.posted, self.expected + self.settings.window) or self._lost())
        )
        self._idle = self._idle + 1 if idle else 0
        if self._idle >= patience:
            fail(f"no progress: a packet could be sent for {patience} edges, and none was offered")

    def _check_completions(self):
        self._done.step()
        if self._done.fresh:
            psn = self._done.offered
            reported = self.completed + (psn - self._psn(self.completed)) % PSNS
            least = max(self.completed + 1, self._expected_history[0])
            if not least <= reported <= self.expected:
                fail(
                    f"a completion reports PSN {psn}, after {self._psn(self.completed)}. "
                    f"It must report a new, recent base, and the base is {self._psn(self.expected)}"
                )
            self.completed = reported
        owed = self._done.offered is None and self.completed < self.expected
        self._done_wait = self._done_wait + 1 if owed else 0
        if self._done_wait >= LAG:
            fail(f"the base has moved, but no completion was offered for {LAG} edges")

    def _check_posts(self, drained):
        owed = self.posts.offered and drained
        if post := self.posts.step():
            self.posted += post[0] + 1
        self._post_wait = self._post_wait + 1 if owed and not post else 0
        if self._post_wait >= LAG:
            fail(f"all posted packets have been issued, but a post has waited for {LAG} edges")
