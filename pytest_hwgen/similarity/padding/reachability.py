"""Proves that no reachable state makes a signal high."""

import heapq
from collections.abc import Iterable

from pytest_hwgen.similarity.canonical.circuit import HIGH
from pytest_hwgen.similarity.padding.solver import Budget, Sat
from pytest_hwgen.similarity.padding.system import TransitionSystem, Unrolling

Cube = tuple[int, ...]
"""The states in which all these flops' literals are high."""

_MOST_FRAMES = 20


def never_by_induction(
    system: TransitionSystem, bad: int, depth: int, budget: Budget
) -> bool | None:
    """k-induction, up to `depth` cycles. None if it neither proves nor refutes the claim."""
    first, later = Unrolling(system, system.start), Unrolling(system, {})
    base, step = Sat(first.graph, budget), Sat(later.graph, budget)
    for cycle in range(depth + 1):
        found = step.solve_hard([later.at(c, bad) ^ 1 for c in range(cycle)], later.at(cycle, bad))
        if found is False or not system.flops:
            return None if found is None else not found
        if (found := base.solve_hard([], first.at(cycle, bad))) is not False:
            return None if found is None else False
    return None


def never(system: TransitionSystem, bad: int, facts: Iterable[int], budget: Budget) -> bool:
    """Whether IC3 (Bradley, 2011) proves it. `facts` are literals that are known to stay high."""
    try:
        return _Ic3(system, bad, facts, budget).prove()
    except _Unproved:
        return False


class _Unproved(Exception):
    """The signal can be high, or the budget has run out."""


class _Ic3:
    def __init__(
        self, system: TransitionSystem, bad: int, facts: Iterable[int], budget: Budget
    ) -> None:
        self._system, self._bad = system, bad
        self._sat = Sat(system.graph, budget)
        cone = system.graph.cone([bad], system.flops)
        budget.spend(2 * len(cone))
        self._flops = [node for node in cone if node in system.flops]
        self._inputs = [n for n in cone if n not in system.flops and n not in system.graph.gates]
        self._start = {flop ^ 1 ^ system.start[flop] for flop in self._flops}
        self._switches = [system.graph.input()]
        self._blocked: list[list[Cube]] = [[]]
        """For each frame, the cubes that no run reaches in that many cycles, nor in fewer."""
        for literal in self._start:
            self._sat.require(self._switches[0] ^ 1, literal)
        for fact in facts:
            self._sat.require(fact)

    def prove(self) -> bool:
        for last in range(_MOST_FRAMES):
            while self._solve([*self._switches[last:], self._bad]):
                self._block(self._states_that_give([self._bad]), last)
            self._switches.append(self._system.graph.input())
            self._blocked.append([])
            for frame in range(1, last + 1):
                cubes, self._blocked[frame] = self._blocked[frame], []
                for cube in cubes:
                    if self._entered(cube, frame + 1):
                        self._blocked[frame].append(cube)
                    else:
                        self._learn(cube, frame + 1)
                if not self._blocked[frame]:  # two frames are equal, so they hold for ever
                    return True
        return False

    def _solve(self, high: list[int], one_of: Iterable[int] = (HIGH,)) -> bool:
        found = self._sat.solve(high, one_of)
        if found is None:
            raise _Unproved
        return found

    def _next(self, literal: int) -> int:
        return self._system.flops[literal & ~1] ^ literal & 1

    def _entered(self, cube: Cube, frame: int) -> bool:
        """Whether a state of the frame before, outside the cube, can step into it."""
        high = [*self._switches[frame - 1 :], *map(self._next, cube)]
        return self._solve(high, (literal ^ 1 for literal in cube))

    def _states_that_give(self, targets: list[int]) -> Cube:
        """The last solution's state, without the flops that make no difference to the targets."""
        inputs, state = (
            [node ^ 1 ^ level for node in nodes if (level := self._sat.value(node)) is not None]
            for nodes in (self._inputs, self._flops)
        )
        if self._solve([*inputs, *state], (target ^ 1 for target in targets)):
            return tuple(state)
        return tuple(filter(self._sat.needed, state))

    def _block(self, cube: Cube, frame: int) -> None:
        pending = [(frame, cube)]
        while pending:
            frame, cube = pending[0]
            if not frame or self._start.issuperset(cube):
                raise _Unproved
            if self._entered(cube, frame):
                before = self._states_that_give([self._next(literal) for literal in cube])
                heapq.heappush(pending, (frame - 1, before))
            else:
                heapq.heappop(pending)
                self._learn(self._widened(cube, frame), frame)

    def _widened(self, cube: Cube, frame: int) -> Cube:
        """Drops literals from a cube that was just shown not to be entered, while that holds."""
        cube = self._needed(cube)
        for literal in cube:
            wider = tuple(other for other in cube if other != literal)
            tried = wider != cube and not self._start.issuperset(wider)
            if tried and not self._entered(wider, frame):
                cube = self._needed(wider)
        return cube

    def _needed(self, cube: Cube) -> Cube:
        core = tuple(literal for literal in cube if self._sat.needed(self._next(literal)))
        return cube if self._start.issuperset(core) else core

    def _learn(self, cube: Cube, frame: int) -> None:
        self._blocked[frame].append(cube)
        self._sat.require(self._switches[frame] ^ 1, *(literal ^ 1 for literal in cube))
