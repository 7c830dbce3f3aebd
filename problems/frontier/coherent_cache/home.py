"""Plays the home node and the other cores, and checks the cache's side of TileLink."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from domain import fail
from lines import B, Line, N, T, random_words
from streams import Sink, Source, always

GRANT, GRANT_DATA, RELEASE_ACK = 4, 5, 6
C_NAMES = {4: "ProbeAck", 5: "ProbeAckData", 6: "Release", 7: "ReleaseData"}
CAPS = {T: 0, B: 1, N: 2}
GROWS = [(N, B), (N, T), (B, T)]
REPORTS = [(T, B), (T, N), (B, N), (T, T), (B, B), (N, N)]
MOST_PROBES = 3
PATIENCE = 25
"""After this many edges, the home stops adding to what an offer or an Acquire waits for."""


class ABeat(NamedTuple):
    param: int
    source: int
    line: int


class CBeat(NamedTuple):
    opcode: int
    param: int
    source: int
    line: int
    data: int


@dataclass(frozen=True)
class HomePolicy:
    """How the home behaves. The defaults are the specification's ideal home."""

    pace: Callable = always
    c_pace: Callable | None = None
    latency: tuple = (8, 8)
    erratic: bool = False
    """It reorders, and may grant more than it must."""
    waits: bool = False
    """Ready waits for valid."""
    probes_first: bool = False
    """Channel A and Grants wait for open probes."""
    grants_first: bool = False
    """Channel C waits for channel D and for open Acquires."""


@dataclass(eq=False)
class Transaction:
    kind: str
    line: Line
    since: int
    source: int = 0
    permission: int = N
    """What an Acquire asks for, or a probe's cap."""
    taken: bool = False
    due: int = 0
    sink: int | None = None
    replied: int | None = None
    """The edge that took a Grant's last beat, or at which a ProbeAck was first offered."""

    def __str__(self):
        return f"the {self.kind} of {self.line}"


class Home:
    def __init__(self, domain, lines, core, policy):
        self._domain, self._lines, self._core, self._policy = domain, lines, core, policy
        pace, waits = policy.pace, policy.waits
        self._a = Sink(domain, "a_valid", "a_ready", self._read_a, pace(), waits)
        self._b = Source(domain, "b_valid", "b_ready", ["b_param", "b_line"], always())
        c_pace = policy.c_pace or pace
        self._c = Sink(domain, "c_valid", "c_ready", self._read_c, c_pace(), waits)
        fields = [f"d_{name}" for name in ("opcode", "param", "source", "sink", "data")]
        self._d = Source(domain, "d_valid", "d_ready", fields, pace())
        self._e = Sink(domain, "e_valid", "e_ready", lambda: domain.read("e_sink"), pace(), waits)
        self.acquires, self.releases, self.probes = [], [], []
        self.prober = None
        """A function that returns the (line, cap) to probe next, or None."""
        self.withheld = ()
        """Lines whose Grants are held back."""
        self.released, self.lines_written_back, self.active_at = [], 0, 0
        self._replies, self._c_beats, self._c_message, self._c_since = [], deque(), None, 0

    def step(self):
        """Offers are judged by the state before this edge's transfers."""
        policy, now = self._policy, self._domain.now
        c_beat = self._c.step(not (policy.grants_first and self._is_granting()))
        c_starves = self._c_beats and now - self._c_since > PATIENCE
        a_beat = self._a.step(
            not ((policy.probes_first and self.probes) or (policy.grants_first and c_starves))
        )
        e_sink = self._e.step()
        a_offer = self._a.offered if self._a.fresh else None
        before = a_offer and self._lines[a_offer.line].permission
        if self._c.fresh:
            self._check_c(self._c.offered)
        if a_offer:
            self._check_acquire(a_offer, before)
        if self._e.fresh:
            self._granted(self._e.offered)
        if self._a.offered or self._b.offered or self._c.offered or self._d.offered:
            self.active_at = now
        if a_beat:
            self._schedule(self._lines[a_beat.line].acquire)
        if e_sink is not None:
            self._close_acquire(self._granted(e_sink))
        if b_beat := self._b.step():
            b_beat[-1].taken = True
        if c_beat:
            self._take_c()
        if d_beat := self._d.step():
            self._deliver(*d_beat[-3:])
        if self._replies and not self._d.offered and not self._d.queue:
            self._reply()
        if self.prober and not self._b.offered:
            self._probe()

    def _read_a(self):
        return ABeat(*map(self._domain.read, ("a_param", "a_source", "a_line")))

    def _read_c(self):
        read = self._domain.read
        opcode = read("c_opcode")
        source = read("c_source") if opcode & 2 else 0
        data = read("c_data") if opcode & 1 else 0
        return CBeat(opcode, read("c_param"), source, read("c_line"), data)

    def _is_granting(self):
        return self._d.offered or any(a.taken and not a.line.probe for a in self.acquires)

    def _check_acquire(self, beat, permission_before):
        line = self._lines[beat.line]
        if other := line.acquire or line.release:
            fail(f"an Acquire of {line} is offered while {other} is open")
        if beat.param >= len(GROWS) or GROWS[beat.param][0] not in (
            permission_before,
            line.permission,
        ):
            fail(f"an Acquire of {line} has `a_param` {beat.param}, but the cache has {line.held}")
        wanted = GROWS[beat.param][1]
        if wanted > line.may_ask:
            fail(f"an Acquire asks for {'NBT'[wanted]} on {line}, which no request has called for")
        line.acquire = self._open("Acquire", self.acquires, line, beat.source)
        line.acquire.permission = wanted

    def _open(self, kind, others, line, source):
        for other in others:
            if other.source == source:
                fail(f"the {kind} of {line} has source {source}, as has {other}, which is open")
        others.append(Transaction(kind, line, self._domain.now, source))
        return others[-1]

    def _granted(self, sink):
        for acquire in self.acquires:
            if acquire.sink == sink and acquire.replied is not None:
                return acquire
        return fail(f"`e_sink` is {sink}, but no complete Grant with that sink awaits a GrantAck")

    def _close_acquire(self, acquire):
        self.acquires.remove(acquire)
        acquire.line.acquire, self.active_at = None, self._domain.now

    def _check_c(self, beat):
        if not self._c_beats:
            self._begin_c(beat)
        expected = self._c_beats[0]
        if beat[:4] != expected[:4]:
            fail(f"the fields on channel C change between the beats of {self._c_message}")
        if beat.data != expected.data:
            fail(
                f"word {4 - len(self._c_beats)} of the {C_NAMES[beat.opcode]} of "
                f"{self._c_message.line} is {beat.data:#x}, but its value was "
                f"{expected.data:#x} when the message was first offered"
            )

    def _begin_c(self, beat):
        if beat.opcode not in C_NAMES:
            fail(f"`c_opcode` is {beat.opcode}, which is no message")
        line = self._lines[beat.line]
        name = f"a {C_NAMES[beat.opcode]} of {line}"
        if line.release:
            fail(f"{name} is offered while {line.release} awaits its ReleaseAck")
        if beat.opcode & 2:
            if line.acquire:
                fail(f"{name} is offered while {line.acquire} is open")
            if line.permission == N:
                fail(f"{name} is offered, but the cache does not hold the line")
            message = line.release = self._open("Release", self.releases, line, beat.source)
            self.released.append(line)
        else:
            message = line.probe
            if not message or not (message.taken or self._domain.read("b_ready")):
                fail(f"{name} is offered, but no probe of that line has been taken")
            message.replied = self._domain.now
        left = min(line.permission, message.permission)
        if beat.param != (param := REPORTS.index((line.permission, left))):
            fail(f"{name} has `c_param` {beat.param}, not {param}: {line.held}to{'NBT'[left]}")
        if beat.opcode & 1 != line.dirty:
            fail(f"{name} is offered, but the line is {'dirty' if line.dirty else 'not dirty'}")
        if line.owed and line.owed.answered is None and left < line.owed.needs:
            fail(f"{name} comes before the answer to {line.owed}, the oldest request at its Grant")
        self._c_beats.extend(
            [beat._replace(data=word) for word in line.words] if line.dirty else [beat]
        )
        self._c_message, self._c_since = message, self._domain.now
        self.lines_written_back += line.dirty
        line.permission, line.dirty, line.reserved = left, False, line.reserved and left == T

    def _take_c(self):
        self._c_beats.popleft()
        if self._c_beats:
            return
        message = self._c_message
        if message.kind == "Release":
            self._schedule(message)
        else:
            self.probes.remove(message)
            message.line.probe = None

    def _schedule(self, transaction):
        transaction.taken = True
        transaction.due = self._domain.now + random.randint(*self._policy.latency) - 1
        self._replies.append(transaction)

    def _reply(self):
        now = self._domain.now
        due = [t for t in self._replies if t.due <= now and not self._must_wait(t)]
        if not due:
            return
        overdue = now - due[0].due > PATIENCE
        transaction = random.choice(due) if self._policy.erratic and not overdue else due[0]
        self._replies.remove(transaction)
        if transaction.kind == "Release":
            sink, data = random.getrandbits(2), random.getrandbits(32)
            beat = (RELEASE_ACK, 0, transaction.source, sink, data)
            self._d.queue.append((*beat, transaction, N, True))
        else:
            self._grant(transaction)
        self._d.step()

    def _must_wait(self, transaction):
        line = transaction.line
        return transaction.kind == "Acquire" and (
            line.probe or line in self.withheld or (self._policy.probes_first and self.probes)
        )

    def _grant(self, acquire):
        line, erratic = acquire.line, self._policy.erratic
        permission = T if erratic and random.random() < 0.3 else acquire.permission
        acquire.sink = random.choice(sorted({0, 1, 2, 3} - {a.sink for a in self.acquires}))
        acquire.since = self._domain.now
        if line.permission == N:
            line.words = random_words()  # other cores have written it
        with_data = line.permission == N or (erratic and random.random() < 0.3)
        head = (GRANT_DATA if with_data else GRANT, CAPS[permission], acquire.source, acquire.sink)
        words = line.words if with_data else [random.getrandbits(32)]
        for n, word in enumerate(words, 1):
            self._d.queue.append((*head, word, acquire, permission, n == len(words)))

    def _deliver(self, transaction, permission, is_last):
        line, waiting = transaction.line, self._core.waiting
        if transaction.kind == "Release":
            self.releases.remove(transaction)
            line.release = None
            return
        line.permission = permission
        if is_last:
            transaction.replied = self._domain.now
            oldest = waiting[0] if waiting and waiting[0].taken < self._domain.now else None
            if oldest and oldest.line is line and oldest.needs <= permission:
                line.owed = oldest

    def _probe(self):
        if len(self.probes) == MOST_PROBES or not (choice := self.prober()):
            return
        (line, cap), now = choice, self._domain.now
        if line.probe or (line.acquire and line.acquire.sink is not None):
            return
        delayed = self.acquires if self._policy.probes_first else filter(None, [line.acquire])
        if any(a.sink is None and now - a.since > PATIENCE for a in delayed):
            return
        line.probe = Transaction("probe", line, now + 1, permission=cap)
        self.probes.append(line.probe)
        self._b.queue.append((CAPS[cap], line.number, line.probe))
        self._b.step()
