"""The model of the path in a scenario, and the figures that are measured on it."""

import random
from collections import Counter, deque

from rivals import CLEAN, DROPPED, MARKED, Rival

EDGES = 2400
WARM_UP = 400
START_EDGES = 200
RISE_EDGES = 150
CROSS = object()


class Bottleneck:
    def __init__(self, scenario, receiver):
        self._scenario, self._receiver = scenario, receiver
        scale, extra = 128 + random.randint(0, 8), random.randint(0, 4)
        self._capacities = [capacity * scale // 128 for capacity in scenario.capacities]
        self._trips = [trip + extra for trip in scenario.trips]
        self._period = scenario.period + random.randint(0, scenario.period // 16)
        self._credit, self._cross_credit = random.randrange(256), 0
        self._rivals = [Rival(kind) for kind in scenario.rivals]
        self._queue, self._corrupted, self._counts = deque(), [], Counter()

    def step(self, now, transmission):
        scenario = self._scenario
        phase = now // self._period % 2 if self._period else 0
        shared = bool(self._rivals) and (phase == 1 or not self._period)
        arrivals = [rival for rival in self._rivals if rival.step(now, shared)]
        if transmission:
            arrivals.append(transmission)
            self._counts["resends"] += transmission.resend
        self._cross_credit += scenario.cross * phase
        if self._cross_credit >= 256:
            self._cross_credit -= 256
            arrivals.append(CROSS)
        random.shuffle(arrivals)
        for sender in arrivals:
            if len(self._queue) < scenario.buffer:
                self._queue.append((sender, now))
            elif isinstance(sender, Rival):
                sender.tell(now + self._trips[phase], now, DROPPED)
        self._credit += self._capacities[phase]
        if self._credit >= 256:
            self._credit -= 256
            user = self._serve(now, now + self._trips[phase]) if self._queue else None
            for span in self._spans(now, phase, shared):
                self._counts[span] += 1
                self._counts[span, user] += 1

    def figures(self):
        counts = self._counts

        def percent(span, user):
            return 100 * counts[span, user] / max(1, counts[span])

        return {
            "goodput": percent("steady", "design"),
            "delay": counts["waited"] / max(1, counts["left"]),
            "resends": counts["resends"],
            "ramp": percent("ramp", "design"),
            "share": percent("shared", "design"),
            "rivals' share": percent("shared", "rival"),
        }

    def _spans(self, now, phase, shared):
        if now > WARM_UP:
            yield "steady"
            if shared:
                yield "shared"
        roomy = int(self._trips[1] > self._trips[0])
        if not self._period:
            if now <= START_EDGES:
                yield "ramp"
        elif phase == roomy and now >= self._period and now % self._period < RISE_EDGES:
            yield "ramp"

    def _serve(self, now, due):
        """Returns who has made use of the slot, if anyone."""
        sender, arrived = self._queue.popleft()
        marked = self._scenario.marks is not None and len(self._queue) >= self._scenario.marks
        if sender is CROSS:
            return None
        if isinstance(sender, Rival):
            sender.tell(due, arrived, MARKED if marked else CLEAN)
            return "rival"
        if now > WARM_UP:
            self._counts["left"] += 1
            self._counts["waited"] += now - arrived
        if self._corrupts():
            return None
        due += -due % self._scenario.bunch
        return "design" if self._receiver.receive(sender, marked, due) else None

    def _corrupts(self):
        if not (block := self._scenario.corrupts_one_in):
            return False
        if not self._corrupted:
            self._corrupted = random.sample([True] + [False] * (block - 1), block)
        return self._corrupted.pop()
