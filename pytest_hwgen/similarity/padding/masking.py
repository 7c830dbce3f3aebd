"""Finds logic that no output can observe, as a test generator finds untestable faults.

A change ties a signal to a constant, or a multiplexer to one of its inputs. All changes are
simulated side by side, and the solver is asked only about those that never showed at an output.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Op, skip_logic
from pytest_hwgen.similarity.padding import chunks, reachability
from pytest_hwgen.similarity.padding.model import CircuitModel, Lowered
from pytest_hwgen.similarity.padding.order import OrderedCircuit
from pytest_hwgen.similarity.padding.solver import Budget

_CYCLES = 24
_LANES = {False: (32, 256, 2048), True: (8, 128)}
"""The lanes for each change, without and with a clock. Each simulation takes what the last left."""
_SIMULATION = 1 << 26
"""The most gates times lanes in one simulation. With a clock, it is an eighth of that."""
_LANES_FOR_WORK = 2048
_DEPTH = 4
_MOST_FAILURES = 6
_ONE_PROOF, _REACHABILITY = 2_000_000, 200_000
_FLOP = 4
"""What a flop weighs, where a gate weighs 1."""


_ONE_BIT = ("flop", "latch", "loop")


class _Change(NamedTuple):
    node: int
    """For an operator, the change is to all its bits."""
    signal: int
    """What replaces the node."""
    saving: float
    """An estimate of the logic that goes with it."""


def replacements(ordered: OrderedCircuit, budget: Budget, *, clocked: bool) -> dict[int, int]:
    """Changes that together alter no output. Unless `clocked`, they alter no flop either."""
    changes = sorted(_changes(ordered), key=lambda change: -change.saving)
    for lanes in _LANES[clocked]:
        if changes:
            changes = _unseen(CircuitModel(ordered, clocked=clocked), changes, lanes, budget)
    accepted: dict[int, int] = {}
    failures = 0
    for group in _words(ordered, changes):
        signals = {change.node: change.signal for change in group}
        live = ordered.live(accepted) - accepted.keys() - ordered.usage.widths.keys()
        more = {n: signals[ordered.whole(n)] for n in live if ordered.whole(n) in signals}
        more = chunks.worthwhile(ordered, more, clocked=clocked)
        if more and _harmless(ordered, accepted | more, budget.part(_ONE_PROOF), clocked=clocked):
            accepted |= more
        elif more:
            failures += 1
        if not budget or failures == _MOST_FAILURES:
            break
    return accepted


def _changes(ordered: OrderedCircuit) -> list[_Change]:
    """Enables and operand isolation are left alone, since they are there to save power."""
    circuit, readers = ordered.circuit, ordered.usage.readers
    shares = {0: 0.0}  # the logic behind each node, divided among its readers
    changes, skips = [], set()
    for number in ordered.places:
        node, reads = circuit.nodes[number], ordered.reads[number]
        own = {Op.INPUT: 0, Op.STATE: _FLOP, Op.WORD: 2 * len(reads)}.get(node.op, 1)
        whole = own + sum(sorted(shares[read] for read in reads))
        shares[number] = whole / readers[number]
        if node.op in (Op.AND, Op.MUX):
            for read in reads:
                if gates := skip_logic(circuit.nodes, node.operands, read):
                    skips |= {number, *gates}
        if node.op is Op.MUX:
            select, *arms = node.operands
            for kept, lost in (arms, arms[::-1]):
                if lost > HIGH and not _holds(ordered, lost, number):
                    changes.append(
                        _Change(number, kept, 1 + shares[lost >> 1] + shares[select >> 1])
                    )
        elif node.op is not Op.BIT and (node.op is not Op.STATE or node.detail in _ONE_BIT):
            changes += (_Change(number, level, whole) for level in (LOW, HIGH))
    return [change for change in changes if change.node not in skips]


def _holds(ordered: OrderedCircuit, signal: int, mux: int) -> bool:
    """Whether the signal is a flop that the multiplexer feeds, through no more than its reset."""
    circuit = ordered.circuit
    if not circuit.is_flop(signal >> 1):
        return False
    data = circuit.drivers[signal >> 1][0] >> 1
    return mux == data or mux in ordered.reads.get(data, ())


def _observed(model: CircuitModel, literals: Lowered, own_flops: Container[int]) -> list[int]:
    """The outputs, and all that leaves the model or enters a flop that two copies share."""
    ordered, flops = model.ordered, set(model.flops)
    found = [literals.of(signal) for signal in ordered.outputs]
    for number in ordered.places:
        drivers = ordered.circuit.drivers.get(number, ())
        found += map(literals.of, drivers[1:3] if number in flops else drivers)
        if number in flops and number not in own_flops:
            found.append(model.next_value(number, literals))
    return found


def _difference(model: CircuitModel, copy: Lowered, own_flops: Container[int]) -> int:
    graph = model.system.graph
    ours, theirs = (_observed(model, literals, own_flops) for literals in (model.literals, copy))
    return graph.any(map(graph.xor, ours, theirs))


def _unseen(
    model: CircuitModel, changes: Sequence[_Change], lanes: int, budget: Budget
) -> list[_Change]:
    """The changes that simulation doesn't expose. Each gets lanes of its own."""
    system, graph = model.system, model.system.graph
    cycles = _CYCLES if model.flops else 1
    changes = changes[: _SIMULATION // (graph.size * lanes * min(cycles, 8))]
    switches = defaultdict(list)
    for change in changes:
        switches[change.node].append((change, graph.input()))

    def edit(number: int, literals: Lowered) -> int:
        literal = literals[number]
        for change, switch in switches.get(model.ordered.whole(number), ()):
            literal = graph.mux(switch, literals.of(change.signal), literal)
        return literal

    flops = set(model.flops)
    difference = _difference(model, model.copy(edit, flops), flops)
    block, ones = (1 << lanes) - 1, (1 << lanes * len(changes)) - 1
    blocks = {change: block << lanes * index for index, change in enumerate(changes)}
    fixed = {switch: blocks[change] for both in switches.values() for change, switch in both}
    size, seen = lanes // 8, 0
    stimulus = (
        fixed | {n: int.from_bytes(v.to_bytes(size) * len(changes)) for n, v in inputs.items()}
        for inputs in system.stimulus(lanes, seed=lanes)
    )
    for values in itertools.islice(system.run(stimulus, ones), cycles):
        seen |= values[difference]
    budget.spend(graph.size * (20 + cycles * (1 + lanes * len(changes) // _LANES_FOR_WORK)))
    return [change for change in changes if not seen & blocks[change]]


def _words(ordered: OrderedCircuit, changes: Sequence[_Change]) -> list[list[_Change]]:
    """Groups like changes to the bits of a word, so that one proof does. The largest come first."""
    nodes = ordered.circuit.nodes
    shared = Counter(read for change in changes for read in ordered.reads[change.node])
    groups: defaultdict[tuple[Op, int, bool], list[_Change]] = defaultdict(list)
    for change in changes:
        node, reads = nodes[change.node], ordered.reads[change.node]
        if node.op is Op.MUX:
            groups[node.op, node.operands[0], change.signal == node.operands[1]].append(change)
        else:
            common = max(reads, key=lambda n: (shared[n], ordered.places[n]), default=change.node)
            groups[node.op, common, bool(change.signal)].append(change)
    return sorted(groups.values(), key=lambda group: -sum(change.saving for change in group))


def _harmless(
    ordered: OrderedCircuit, replaced: dict[int, int], budget: Budget, *, clocked: bool
) -> bool:
    """Whether the changed circuit is proved equivalent to the original."""

    def edit(number: int, literals: Lowered) -> int:
        return literals.of(replaced[number]) if number in replaced else literals[number]

    model, changed = CircuitModel(ordered, clocked=clocked), set()
    if flops := set(model.flops):
        # Flops that simulation finds unchanged are shared, and it is proved that they can be.
        system, copy = model.system, model.copy(edit, flops)
        difference = _difference(model, copy, flops)
        pairs = {f: [model.next_value(f, c) for c in (model.literals, copy)] for f in model.flops}
        budget.spend(system.graph.size * (20 + 2 * _CYCLES))
        run = system.run(system.stimulus(_LANES_FOR_WORK), (1 << _LANES_FOR_WORK) - 1)
        for values in itertools.islice(run, 2 * _CYCLES):
            if values[difference]:
                return False
            changed |= {flop for flop, (a, b) in pairs.items() if values[a] != values[b]}
        model = CircuitModel(ordered, clocked=True)
    bad = _difference(model, model.copy(edit, changed), changed)
    budget.spend(20 * model.system.graph.size)
    proved = reachability.never_by_induction(model.system, bad, _DEPTH, budget)
    if proved is None and flops:
        return reachability.never(model.system, bad, (), budget.part(_REACHABILITY))
    return bool(proved)
