"""The bench for designs that turn each input of a valid/ready stream into one result."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.handshake import HandshakeScript, Phase
from pytest_hwgen.benches.script import Step
from pytest_hwgen.benches.wiring import (
    HANDSHAKE_INPUTS,
    IN_READY,
    IN_VALID,
    OUT_READY,
    OUT_VALID,
    RESET,
    Reset,
    Wiring,
)
from pytest_hwgen.core.errors import HarnessError, InputError

_WORKLOAD_CYCLES = 800
_WORKLOAD_MIN_TRANSFERS = 40
_PACED_TRANSFERS = 101
FIRST_OFFER = 2  # a design that wakes from reset a cycle late is not charged latency for it


@dataclass(frozen=True, kw_only=True)
class Stream(ModelBench):
    """The testbench for a design that turns each input of a valid/ready stream into one result.

    Args:
        model: A function from the inputs to the outputs, a class with such a method `step`,
            or a `Baseline`.
        max_latency: Cycles from offering an input to an empty design until its result is valid.
        max_interval: Cycles between the results of back-to-back inputs. The default allows a
            design that works on one input at a time.
        transfers: How many random inputs the bench tries.
        clock, in_valid, in_ready, out_valid, out_ready: Those ports' names.
        reset: The name of a reset that is active high, or a `Reset` for any other.
        assume, cases, stimulus, workload: As for every shared bench; see docs/problems.md.

    Example:
        Stream(lambda a, b: math.gcd(a, b), max_latency=25)
    """

    max_latency: int
    max_interval: int | None = None
    transfers: int = 240
    clock: str = "clk"
    reset: Reset | str = "rst"
    in_valid: str = "in_valid"
    in_ready: str = "in_ready"
    out_valid: str = "out_valid"
    out_ready: str = "out_ready"

    @property
    def wiring(self) -> Wiring:
        if not self.reset:
            raise InputError("A Stream bench needs a reset. Name one, or use a Clocked bench.")
        inputs = (IN_VALID, self.in_valid), (OUT_READY, self.out_ready)
        outputs = (IN_READY, self.in_ready), (OUT_VALID, self.out_valid)
        return Wiring.of(self.clock, self.reset, *inputs, *outputs)

    @property
    def latencies(self) -> range:
        return range(self.max_latency + 1)

    @property
    def _interval(self) -> int:
        one_at_a_time = self.max_latency + 1
        interval = one_at_a_time if self.max_interval is None else self.max_interval
        if not 1 <= interval <= one_at_a_time:
            raise HarnessError("max_interval must be from 1 to max_latency + 1.")
        return interval

    def _timing(self) -> str:
        pace = "in every cycle" if self._interval == 1 else f"at most {self._interval} cycles apart"
        in_valid, out_valid, out_ready = (
            f"`{name}`" for name in (self.in_valid, self.out_valid, self.out_ready)
        )
        ports = ""
        if any(role[1:] != name for role, name in self.wiring.names[2:]):
            ports = (
                f" Inputs come with {in_valid} and `{self.in_ready}`, and results with {out_valid} "
                f"and {out_ready}."
            )
        return (
            f"{self.wiring.rules()} Reset discards any work in progress; {in_valid} is low during "
            "it.\n\n"
            "Inputs and results are valid/ready streams: data is transferred at a rising edge at "
            f"which valid and ready are both high.{ports} Each input gives one result, in order, "
            "and no result is transferred before its input. The source holds an input steady "
            f"until it is transferred; while {in_valid} is low, the data inputs carry arbitrary "
            f"values. {out_ready} can be low for any time. {out_valid} must not wait for "
            f"{out_ready}, and once it is high, it and the result must stay steady until the "
            "transfer.\n\n"
            f"While {out_ready} stays high, two limits hold. Latency: if an input is first offered "
            "in cycle t and no earlier result is owed, its result is valid by cycle "
            f"t + {self.max_latency}. Throughput: if inputs are offered back to back, results "
            f"follow {pace}. Within these limits any timing is allowed, and it may vary."
        )

    def pace(self) -> str:
        return (
            "What counts is the time for each result: that period, times the mean number of cycles "
            "between the results of back-to-back inputs."
        )

    def activity(self) -> str:
        return (
            "Inputs come in short bursts with idle periods between them, in which the data inputs "
            f"change now and then. `{self.out_ready}` stays high."
        )

    def directed(
        self, builder: ScriptBuilder, words: Sequence[int], latency: int
    ) -> HandshakeScript:
        """Each word with in_valid is one input. Those that follow each other go back to back."""
        in_valid, out_ready = map(builder.inputs.mask, HANDSHAKE_INPUTS)
        phases = []
        for _, *rest in builder.inputs.between_resets(words):
            offers = [cycle for cycle, word in enumerate(rest) if word & in_valid]
            steps = builder.allowed_steps(rest[cycle] for cycle in offers)
            kept = {cycle: step for cycle, step in zip(offers, steps, strict=False) if step}
            release: dict[int, int] = {}
            for cycle in kept:
                release[cycle] = release.get(cycle - 1, cycle)
            if self.has_state and len(kept) < len(offers):  # nothing may follow a forbidden input
                rest = rest[: offers[len(kept)]]
            ready = tuple(bool(word & out_ready) for word in rest)
            stalls = None if all(ready) and min(kept, default=0) >= FIRST_OFFER else ready
            phases.append(
                Phase(tuple(kept.values()), tuple(release.values()), ready=stalls, cycles=len(rest))
            )
        data = ~builder.inputs.mask(RESET, *HANDSHAKE_INPUTS)
        return HandshakeScript(
            clocked=True,
            inputs=builder.inputs,
            outputs=builder.outputs,
            workload=(0, 0),
            phases=tuple(phases),
            noise=tuple(word & data for word in words),
            max_latency=self.max_latency,
            max_interval=self._interval,
        )

    def _write(self, builder: ScriptBuilder) -> HandshakeScript:
        source, rng = builder.source, builder.source.rng
        release, cycles = self._bursts(rng)
        typical = source.draw(self.workload or self.stimulus, source.uniform)
        workload = Phase(builder.steps(islice(typical, len(release))), release, cycles=cycles)

        def steps(count: int) -> tuple[Step, ...]:
            return builder.steps(islice(self.testing_inputs(source), count))

        def at_once(steps: tuple[Step, ...], first: int = 0) -> tuple[int, ...]:
            return (first,) * len(steps)

        def stalls(chance: float) -> tuple[bool, ...]:
            pattern = [True]
            while len(pattern) < 500:
                long = [False] * (self.max_latency + self._interval + 3)
                pattern += long if rng.random() < 0.03 else [rng.random() > chance]
            return tuple(pattern)

        cases = builder.steps(source.complete(case, source.awkward) for case in self.cases)
        phases = [workload]
        phases += [
            Phase(s, at_once(s, FIRST_OFFER)) for s in (cases, steps(self.transfers // 2)) if s
        ]
        for stall_chance, longest_gap, sink_waits in (
            (0.5, 0, False),
            (0.2, 2, False),
            (0.6, self.max_latency + 3, False),
            (0.2, 3, True),
        ):
            some = steps(max(self.transfers // 8, 8))
            gaps = tuple(rng.choice([0, rng.randint(0, longest_gap)]) for _ in some)
            phases.append(Phase(some, at_once(some), gaps, stalls(stall_chance), sink_waits))
        # Resets that catch work in progress, and results that nobody took.
        for cut in sorted({1, 2, self.max_latency // 2 + 1, self.max_latency + 4}):
            doomed, after = steps(4), steps(2)
            phases.append(Phase(doomed, at_once(doomed), ready=(False,), cycles=cut))
            phases.append(Phase(after, at_once(after, self.max_latency + FIRST_OFFER)))

        noise = [builder.inputs.pack(source.uniform())]
        while len(noise) < 1021:
            noise.append(
                builder.inputs.pack(source.uniform()) if rng.random() < 0.25 else noise[-1]
            )
        typical = source.draw(self.workload or self.stimulus, source.uniform)
        paced = builder.steps(islice(typical, _PACED_TRANSFERS))
        phases.insert(1, Phase(paced, at_once(paced, FIRST_OFFER), paces=True))
        return HandshakeScript(
            clocked=True,
            inputs=builder.inputs,
            outputs=builder.outputs,
            workload=(1, 1 + cycles),
            phases=tuple(phases),
            noise=tuple(noise),
            max_latency=self.max_latency,
            max_interval=self._interval,
        )

    def _bursts(self, rng: Random) -> tuple[tuple[int, ...], int]:
        """When each input of the workload is released, and the workload's length.

        The slowest design allowed finishes every burst before the next. So all designs do the same
        work in the same time, and none saves power by leaving some undone.
        """
        release: list[int] = []
        cycle = FIRST_OFFER
        while cycle < _WORKLOAD_CYCLES or len(release) < _WORKLOAD_MIN_TRANSFERS:
            size = rng.randint(1, 6)
            release += [cycle] * size
            cycle += self.max_latency + 1 + (size - 1) * self._interval + rng.randint(2, 12)
        return tuple(release), cycle
