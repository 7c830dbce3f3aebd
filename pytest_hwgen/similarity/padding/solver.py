"""SAT queries on an and-inverter graph. Budgets count work, so no result depends on the machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pysat.solvers import Minisat22

from pytest_hwgen.similarity.canonical import truth
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW
from pytest_hwgen.similarity.padding.system import AndGraph

_QUICK_CONFLICTS = 300
_MOST_CONFLICTS = 20_000
_LANE_BITS = 14
# What each step costs, in propagations.
_QUERY, _NEW_GATE, _WIDE_GATE = 150, 40, 8


@dataclass
class Budget:
    """The work that is left, in solver propagations or simulated gates: some 5 million a second."""

    left: int
    whole: "Budget | None" = None

    def __bool__(self) -> bool:
        return self.left > 0

    def spend(self, work: int) -> None:
        self.left -= work
        if self.whole is not None:
            self.whole.spend(work)

    def part(self, most: int) -> "Budget":
        return Budget(min(most, self.left), self)


class Sat:
    """An incremental solver, which gets a gate's clauses when a query first needs them."""

    def __init__(self, graph: AndGraph, budget: Budget) -> None:
        self.graph, self.budget = graph, budget
        self._solver = Minisat22(bootstrap_with=[[-1]])
        self._variables = {LOW: 1, HIGH: -1}
        self._propagations = 0
        self._model: list[int] = []
        self._core: set[int] = set()

    def _variable(self, literal: int) -> int:
        if literal not in self._variables:
            node = literal & ~1
            operands = [self._variable(operand) for operand in self.graph.gates.get(node, ())]
            own = len(self._variables) // 2 + 1
            self._variables[node], self._variables[node + 1] = own, -own
            if operands:
                a, b = operands
                for clause in ((-own, a), (-own, b), (own, -a, -b)):
                    self._solver.add_clause(clause)
                self.budget.spend(_NEW_GATE)
        return self._variables[literal]

    def require(self, *literals: int) -> None:
        """Adds a clause: at least one of the literals is high."""
        self._solver.add_clause([self._variable(literal) for literal in literals])

    def solve(
        self,
        high: Sequence[int],
        one_of: Iterable[int] = (HIGH,),
        conflicts: int = _QUICK_CONFLICTS,
    ) -> bool | None:
        """Whether all of `high` and one of `one_of` can be high. None if the budget runs out."""
        if not self.budget:
            return None
        switch, clause = self.graph.input(), list(one_of)
        self.require(switch ^ 1, *clause)
        assumptions = [self._variable(literal) for literal in (switch, *high)]
        self._solver.conf_budget(conflicts)
        self._solver.prop_budget(max(self.budget.left, 1))
        found: bool | None = self._solver.solve_limited(assumptions)
        self._model = self._solver.get_model() if found else []
        self._core = set(self._solver.get_core() or ()) if found is False else set()
        self.require(switch ^ 1)
        before, self._propagations = self._propagations, self._solver.accum_stats()["propagations"]
        work = self._propagations - before + len(self._model) // 2
        self.budget.spend(_QUERY + work + 4 * (len(assumptions) + len(clause)))
        return found

    def solve_hard(self, high: Sequence[int], goal: int) -> bool | None:
        """`solve` with more effort. Products are hard for SAT, so it may try every input."""
        found = self.solve(high, [goal])
        if found is None and self.budget:
            witness = self._enumerate(goal)
            if witness == []:
                return False
            if witness and self.solve([*high, *witness], [goal]):
                return True
            return self.solve(high, [goal], _MOST_CONFLICTS)
        return found

    def value(self, literal: int) -> int | None:
        """Its level in the last solution, or None if that doesn't involve it."""
        variable = self._variables.get(literal)
        if variable is None or abs(variable) > len(self._model):
            return None
        return int(self._model[abs(variable) - 1] == variable)

    def needed(self, literal: int) -> bool:
        """Whether the last query's proof that there is no solution rests on this assumption."""
        return self._variables[literal] in self._core

    def _enumerate(self, goal: int) -> list[int] | None:
        """Input literals that make the goal high: [] if none do, and None if there are too many."""
        cone = self.graph.cone([goal])
        gates = [node for node in cone if node in self.graph.gates]
        inputs = [node for node in cone if node not in self.graph.gates]
        fast, slow = inputs[:_LANE_BITS], inputs[_LANE_BITS:]
        work = _WIDE_GATE * len(gates) + self.graph.size // 16
        if work << len(slow) > self.budget.left:
            return None
        ones = truth.ones(len(fast))
        values = {node: truth.variable(index, len(fast)) for index, node in enumerate(fast)}
        for rest in range(1 << len(slow)):
            self.budget.spend(work)
            values |= {node: ones * (rest >> index & 1) for index, node in enumerate(slow)}
            if hits := self.graph.evaluate(values, ones, gates)[goal]:
                lane = hits.bit_length() - 1
                return [node ^ (~values[node] >> lane & 1) for node in inputs]
        return []
