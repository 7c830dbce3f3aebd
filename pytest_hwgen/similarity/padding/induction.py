"""Proves signals equal in every cycle, by induction over all of them at once (van Eijk, 1998)."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from pytest_hwgen.similarity.canonical.circuit import LOW
from pytest_hwgen.similarity.padding.solver import Budget, Sat
from pytest_hwgen.similarity.padding.system import TransitionSystem, Unrolling

_LANES = 64
_ONES = (1 << _LANES) - 1
_CYCLES_AFTER = 2


class Classes:
    """Sets of literals that have been equal so far. Each is sorted, so LOW leads the constants."""

    def __init__(self, sets: Iterable[list[int]]) -> None:
        self.sets = [members for members in sets if len(members) > 1]

    def split(self, values: list[int]) -> None:
        """Separates the literals whose simulated values differ."""
        parts: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for index, members in enumerate(self.sets):
            for literal in members:
                parts[index, values[literal]].append(literal)
        self.sets = [members for members in parts.values() if len(members) > 1]

    def drop(self, literals: set[int]) -> None:
        self.sets = Classes([m for m in members if m not in literals] for members in self.sets).sets

    def leaders(self) -> dict[int, int]:
        """The first literal of each other literal's set, in topological order."""
        return dict(sorted((other, first) for first, *others in self.sets for other in others))


def prove(system: TransitionSystem, classes: Classes, budget: Budget) -> None:
    """Splits and shrinks the classes, until each equality that is left is proved."""
    # Hard queries get only a part of the budget, so that they can't starve the easy ones.
    for_hard = budget.part(budget.left * 2 // 3)
    for cycle in (0, 1) if system.flops else (0,):
        _Induction(system, classes, budget, for_hard, cycle).settle()


class _Induction:
    """The base case, which checks cycle 0, or the step, which assumes that and checks cycle 1."""

    def __init__(
        self,
        system: TransitionSystem,
        classes: Classes,
        budget: Budget,
        for_hard: Budget,
        cycle: int,
    ) -> None:
        self._system, self._classes, self._cycle = system, classes, cycle
        self._budget, self._for_hard = budget, for_hard
        self._stimulus = system.stimulus(_LANES, seed=1)
        self._unroll({} if cycle else system.start)

    def _unroll(self, first: dict[int, int]) -> None:
        self._cycles = Unrolling(self._system, first)
        self._sat = Sat(self._cycles.graph, self._budget)
        self._known: dict[tuple[int, int, int], int] = {}

    def _differences(self, cycle: int) -> dict[int, int]:
        leaders, known = self._classes.leaders(), self._known
        for pair in leaders.items():
            if (cycle, *pair) not in known:
                known[cycle, *pair] = self._cycles.differ(cycle, *pair)
        return {literal: known[cycle, literal, leader] for literal, leader in leaders.items()}

    def _assumed(self) -> list[int]:
        return [literal ^ 1 for literal in self._differences(0).values()] if self._cycle else []

    def settle(self) -> None:
        while found := self._sat.solve(self._assumed(), self._differences(self._cycle).values()):
            self._replay()
        while found is None and self._one_by_one():
            pass

    def _one_by_one(self) -> bool:
        """Checks each equality alone, as all together were too hard. True if it must run again."""
        if self._cycle:  # with equal flops merged, two copies of a datapath become one
            leaders = self._classes.leaders().items()
            flops = self._system.flops
            self._unroll({a & ~1: b ^ a & 1 for a, b in leaders if a & ~1 in flops})
        assumed, before = self._assumed(), self._classes.leaders()
        undecided = self._check(before, lambda goal: self._sat.solve(assumed, [goal]))
        self._sat.budget = self._for_hard
        undecided = self._check(undecided, lambda goal: self._sat.solve_hard(assumed, goal))
        self._sat.budget = self._budget
        self._classes.drop(set(undecided))
        return bool(self._cycle) and self._classes.leaders() != before

    def _check(self, literals: Iterable[int], solve: Callable[[int], bool | None]) -> list[int]:
        """Proves each literal equal to its leader, or splits it off. Returns the undecided ones."""
        leaders, undecided = self._classes.leaders(), []
        for literal in literals:
            while literal in leaders:
                difference = self._cycles.differ(self._cycle, literal, leaders[literal])
                found = difference != LOW and solve(difference)
                if found:
                    self._replay()
                    leaders = self._classes.leaders()
                    continue
                if found is None:
                    undecided.append(literal)
                else:
                    self._sat.require(difference ^ 1)
                break
        return undecided

    def _replay(self) -> None:
        """Simulates the counterexample, and random variations of it, which split more classes."""
        system = self._system
        start = {flop: self._first_level(flop) for flop in system.flops} if self._cycle else None
        cycles = self._cycle + 1 + _CYCLES_AFTER * bool(system.flops)
        run = system.run(self._inputs(), _ONES, start)
        for values in itertools.islice(run, self._cycle, cycles):
            self._classes.split(values)
        self._budget.spend(cycles * (system.graph.size + 10 * len(system.graph.inputs)))

    def _inputs(self) -> Iterator[dict[int, int]]:
        for cycle, inputs in enumerate(self._stimulus):
            for index, literal in enumerate(inputs if cycle <= self._cycle else ()):
                if (level := self._level(cycle, literal)) is not None:
                    # Lane 0 is the counterexample itself. Each other lane flips a few inputs.
                    flips = 2 << index % (_LANES - 1) if cycle == self._cycle else 0
                    inputs[literal] = _ONES * level ^ flips
            yield inputs

    def _first_level(self, flop: int) -> int:
        copy = self._cycles.at(0, flop)
        return (self._sat.value(copy & ~1) or 0) ^ copy & 1

    def _level(self, cycle: int, literal: int) -> int | None:
        copy = self._cycles.copies.get((cycle, literal))
        return None if copy is None else self._sat.value(copy)
