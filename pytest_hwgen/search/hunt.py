"""The search of one answer: every input or a million, a proof, rare gates, and long runs."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import numpy as np

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.handshake import HandshakeScript
from pytest_hwgen.benches.lockstep import LockstepScript
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.stream import FIRST_OFFER
from pytest_hwgen.benches.wiring import HANDSHAKE_INPUTS, RESET
from pytest_hwgen.core.digest import digest
from pytest_hwgen.netlist.aig import Aig
from pytest_hwgen.search import monitor, proof, rare, scenarios
from pytest_hwgen.search.counterexample import Counterexample, Trial
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.guide import Guide
from pytest_hwgen.search.logic import Logic, Machine
from pytest_hwgen.search.oracle import FORBIDDEN, Oracle
from pytest_hwgen.search.pool import Pool, gather
from pytest_hwgen.search.stepper import WIDE, Stepper, Words, from_limbs, to_limbs
from pytest_hwgen.search.suspects import Observation
from pytest_hwgen.search.transfers import as_function

EXHAUSTIVE_BITS = 24
MIN_CYCLES = 1_000_000

_MAX_ROUNDS = 12
_CHUNK = 1 << 18

Candidates = Iterator[list[int]]
KnownTriggers = Callable[[], Sequence[scenarios.Trigger]]
"""Gives those of the problem's own designs. They are costly, and a proved answer needs none."""


@dataclass(frozen=True)
class Finding:
    counterexample: Counterexample | None
    proved: bool
    cycles: int
    exact: bool
    """The netlist was stepped exactly as the hardware would behave."""


def search(
    bench: ModelBench,
    builder: ScriptBuilder,
    script: Script,
    guide: Guide,
    netlist: Aig,
    latency: int,
    known_triggers: KnownTriggers,
) -> Finding:
    """Searches a design that passed the bench at this latency, under the builder's seed.

    Raises `Refused` for a netlist that is too large.
    """
    machine, exact = cycle_machine(netlist, script.inputs)
    hunt = _Hunt(bench, builder, script, guide, machine, latency)
    trial = Trial(bench, builder, Stepper(machine), latency)
    stages = hunt.stages(known_triggers, provable=exact)
    found = next(filter(None, map(trial.first_failure, stages)), None)
    return Finding(found, hunt.proved and not found, hunt.cycles, exact)


def insist(script: Script, guide: Guide, netlist: Aig, latency: int) -> bool:
    """Whether a long proof shows that the netlist passes on all inputs. For `hwgen check`."""
    machine, exact = cycle_machine(netlist, script.inputs)
    whole = _monitor(machine, latency, guide.oracles.strict, script, for_proof=True)
    return exact and proof.insist(whole, [monitor.SUSPECT, monitor.UNTRACKED])


def _monitor(
    machine: Machine, latency: int, oracle: Oracle, script: Script, for_proof: bool
) -> Machine:
    if isinstance(script, HandshakeScript):
        return monitor.handshake(machine, oracle, script, for_proof)
    assert isinstance(script, LockstepScript)
    return monitor.lockstep(machine, latency, oracle, script, for_proof)


class _Hunt:
    def __init__(
        self,
        bench: ModelBench,
        builder: ScriptBuilder,
        script: Script,
        guide: Guide,
        machine: Machine,
        latency: int,
    ) -> None:
        self._bench, self._builder, self._script, self._guide = bench, builder, script, guide
        self._machine, self._latency, self._data = machine, latency, builder.source.bus
        # From the circuit, so that a verdict repeats, and yet a patch changes the inputs.
        self._rng = Random(digest(self._machine, builder.source.rng.getrandbits(64)))
        self._function = None
        if not bench.has_state:
            self._function = as_function(self._machine, bench, script.inputs, latency)
        self.cycles, self.proved = 0, False

    def stages(self, known_triggers: KnownTriggers, *, provable: bool) -> Iterator[Candidates]:
        """Each stage runs only if those before it led to no counterexample."""
        guide, function, strict = self._guide, self._function, self._guide.oracles.strict
        yield iter([guide.oracles.disputed])
        equal = False
        if function and self._data.width <= EXHAUSTIVE_BITS:
            equal = yield from self._every_input(function)
            if not (self._script.clocked or self._machine.next_state):
                self.proved = equal
                if equal or not guide.pool.closed:
                    return

        watcher = Stepper(self._monitor(guide.oracles.learned))
        scenario = scenarios.MIXED if self._script.clocked else scenarios.VECTORS
        before = self.cycles
        for _ in range(1 if guide.pool.closed else _MAX_ROUNDS):
            yield self._random(watcher, scenario)
            if self.cycles - before >= MIN_CYCLES:
                break

        if function and self._data.width > EXHAUSTIVE_BITS:
            result = proof.attempt(monitor.functions(function, strict), [monitor.SUSPECT])
            yield self._unless_closed(map(self._alone, result.counterexample[-1:]))
            equal = result.proved
        if equal or not function:
            # The answer's own function is now as good as the baseline's, and far easier to match.
            whole = self._monitor(
                _with_values(strict, function) if function else strict, for_proof=True
            )
            result = proof.attempt(whole, [monitor.SUSPECT, monitor.UNTRACKED])
            if result.counterexample:
                words = [result.counterexample[0] | self._reset, *result.counterexample[1:]]
                seen = Observation.of_words(whole, to_limbs(words, self._script.inputs.width))
                yield self._unless_closed(self._candidates(seen))
            if result.proved and provable:
                self.proved = True
                return

        seed = self._rng.getrandbits(32)
        # Only a few cycles of the machine are unrolled, but the function has them all.
        views = [self._machine, function] if function and self._latency > 2 else [self._machine]
        if guide.pool.ordered and not guide.pool.closed:
            views.append(_with_rules(self._machine, guide.oracles.learned))
        own = [
            t for view in views for t in rare.triggers(view, guide.pool, self._script.inputs, seed)
        ]
        for triggers in filter(None, (own, known_triggers())):
            yield self._random(watcher, scenarios.AIMED, triggers)
        if _remembers(self._machine):
            yield self._random(watcher, scenarios.LONG)
        if self._script.clocked:
            yield self._random(watcher, scenarios.RESETS)

    @property
    def _reset(self) -> int:
        return self._script.inputs.mask(RESET) if self._script.clocked else 0

    def _monitor(self, oracle: Oracle, *, for_proof: bool = False) -> Machine:
        return _monitor(self._machine, self._latency, oracle, self._script, for_proof)

    def _random(
        self,
        watcher: Stepper,
        scenario: scenarios.Scenario,
        triggers: Sequence[scenarios.Trigger] = (),
    ) -> Candidates:
        pool, seed = self._guide.pool, self._rng.getrandbits(32)
        if pool.closed and scenario is not scenarios.LONG:
            pool = self._own_pool
        stimulus = scenarios.draw(scenario, pool, self._script.inputs, seed, triggers)
        seen = Observation.of(watcher, stimulus)
        repeats = pool.closed and not pool.limbs(pool.drawn).any()
        self.cycles += min(seen.cycles, pool.starts[-1]) if repeats else seen.cycles
        return self._candidates(seen)

    @cached_property
    def _own_pool(self) -> Pool:
        """Where only the generator may make inputs, it makes new ones for each design."""
        self._builder.source.rng.seed(self._rng.getrandbits(64))
        return gather(self._bench, self._builder, self._script, long=False)

    def _candidates(self, seen: Observation) -> Candidates:
        memory = None
        if self._function and not self._guide.pool.ordered:
            memory = self._latency
            if isinstance(self._script, HandshakeScript):
                memory = 2 * self._script.max_latency + 2
        substitute = self._guide.oracles.learned.allowed_word
        return seen.candidates(self._script, self._builder, substitute, memory, self._rng)

    def _every_input(self, function: Machine) -> Generator[Candidates, None, bool]:
        """Returns whether the answer equals the baseline on all of them."""
        oracles, equal = self._guide.oracles, True
        strict, learned = (
            Stepper(monitor.functions(function, o)) for o in (oracles.strict, oracles.learned)
        )
        suspects: list[int] = []
        for stimulus in self._counting():
            seen = Observation.of(strict, stimulus)
            if seen.suspect.any():
                equal = False
                seen = Observation.of(learned, stimulus)
                places = seen.places(64, self._rng)
                suspects += (from_limbs(stimulus[:, lane, [cycle]])[0] for cycle, lane in places)
        self.cycles += 1 << self._data.width
        self._rng.shuffle(suspects)
        yield self._unless_closed(map(self._alone, suspects))
        return equal

    def _counting(self) -> Iterator[Words]:
        """Every value of the data inputs, in chunks."""
        bus, total = self._script.inputs, max(1 << self._data.width, WIDE)
        places = [bit for bit in range(bus.width) if bus.mask(*self._data.names) >> bit & 1]
        first: Words = np.zeros(1, np.uint64)
        for place in places[: _CHUNK.bit_length() - 1]:
            first = np.concatenate([first, first | np.uint64(1 << place)])
        first = np.resize(first, min(total, _CHUNK)).reshape(1, WIDE, -1)
        high = places[_CHUNK.bit_length() - 1 :]
        for chunk in range(1 << len(high)):
            yield first | np.uint64(sum((chunk >> n & 1) << place for n, place in enumerate(high)))

    def _alone(self, word: int) -> list[int]:
        """One input after a reset, and time for its result."""
        bus = self._script.inputs
        word &= bus.mask(*self._data.names)
        if not isinstance(self._script, HandshakeScript):
            return [self._reset] * self._script.clocked + [word] * (self._latency + 1)
        valid, ready = map(bus.mask, HANDSHAKE_INPUTS)
        waiting = [word | ready] * (self._script.max_latency + 1)
        return [self._reset, *waiting[:1] * FIRST_OFFER, word | ready | valid, *waiting]

    def _unless_closed(self, candidates: Candidates) -> Candidates:
        """For inputs that did not come from the bench's generator."""
        return iter(()) if self._guide.pool.closed else candidates


def _with_values(oracle: Oracle, function: Machine) -> Oracle:
    logic = Logic(function.inputs)
    outputs = logic.run(oracle.golden, logic.inputs) | logic.run(function, logic.inputs)
    return replace(oracle, golden=logic.finish(outputs))


def _with_rules(machine: Machine, oracle: Oracle) -> Machine:
    logic = Logic(machine.inputs)
    forbidden = logic.run(oracle.golden, logic.inputs)[FORBIDDEN]
    return logic.finish(logic.run(machine, logic.inputs) | {FORBIDDEN: forbidden})


def _remembers(machine: Machine) -> bool:
    """Whether some register can hold on to a value for ever."""
    reads = [0] * (1 + machine.inputs) + [1 << n for n in range(len(machine.next_state))]
    for a, b in machine.gates:
        reads.append(reads[a >> 1] | reads[b >> 1])
    left, before = (1 << len(machine.next_state)) - 1, 0
    while left != before:
        before = left
        left = sum(1 << n for n, bit in enumerate(machine.next_state) if reads[bit >> 1] & left)
    return bool(left)
