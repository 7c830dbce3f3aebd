"""Finds the signals that are constant, or equal to one that they are computed from.

Equal signals that are computed side by side are left alone: a lookahead adder's carries equal a
ripple adder's, and that redundancy is its architecture. Equal flops are merged, though.
"""

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from pytest_hwgen.similarity.canonical.circuit import HIGH, Circuit, Op, skip_logic
from pytest_hwgen.similarity.padding import chunks, induction, reachability
from pytest_hwgen.similarity.padding.induction import Classes
from pytest_hwgen.similarity.padding.model import CircuitModel
from pytest_hwgen.similarity.padding.order import OrderedCircuit
from pytest_hwgen.similarity.padding.solver import Budget

Options = dict[int, list[int]]
"""For each node that can be replaced, the signals that equal it."""

_LANES = 1024
_FEWEST_CYCLES, _MOST_CYCLES = 12, 80
_SIMULATION = 400_000
_INDUCTION = 12_000_000
_REACHABILITY, _ONE_SIGNAL = 1_500_000, 500_000


def replacements(model: CircuitModel, budget: Budget, *, choose: bool) -> dict[int, int]:
    """A proved substitute for each such node. Unless `choose`, only where there is just one."""
    ordered, classes = model.ordered, _simulated(model, budget)
    options = _options(model, classes)
    if not options:
        return {}
    if not model.flops:  # in an induction, the other equalities may be needed as lemmas
        wanted = {model.literals[number] >> 1 for number in options}
        classes = Classes(s for s in classes.sets if any(m >> 1 in wanted for m in s))
    induction.prove(model.system, classes, budget.part(_INDUCTION))
    proved = _options(model, classes)
    if model.flops and not proved:
        constants = {
            number: signals[0] for number, signals in options.items() if signals[0] <= HIGH
        }
        return _unreachable(model, constants, classes, budget.part(_REACHABILITY))
    # A choice between equal computations comes last: the other steps may yet make it for us.
    steps = [
        {n: signals for n, signals in proved.items() if signals[0] <= HIGH},
        {n: signals for n, signals in proved.items() if ordered.circuit.is_flop(n)},
        {n: signals for n, signals in proved.items() if len(signals) == 1},
        proved if choose else {},
    ]
    for step in steps:
        if whole := chunks.whole_operators(ordered, step):
            return _cheapest(ordered, {number: step[number] for number in whole})
    return {}


def _simulated(model: CircuitModel, budget: Budget) -> Classes:
    system = model.system
    literals = [*model.literals.values(), *model.overruns()]
    cycles = min(max(_SIMULATION // system.graph.size, _FEWEST_CYCLES), _MOST_CYCLES)
    cycles = cycles if model.flops else 2
    budget.spend(cycles * system.graph.size)
    run = itertools.islice(system.run(system.stimulus(_LANES), (1 << _LANES) - 1), cycles)
    first = next(run)
    classes = Classes([sorted({literal ^ first[literal] & 1 for literal in literals})])
    for values in itertools.chain([first], run):
        classes.split(values)
    return classes


def _options(model: CircuitModel, classes: Classes) -> Options:
    ordered = model.ordered
    leaders = classes.leaders()
    leaders |= {literal ^ 1: leader ^ 1 for literal, leader in leaders.items()}
    values = {number: leaders.get(literal, literal) for number, literal in model.literals.items()}
    equals = _in_fan_in(ordered, values)
    twins = defaultdict(list)
    for flop in model.flops:
        if flop not in equals:
            twins[values[flop] >> 1, ordered.circuit.drivers[flop][1]].append(flop)
    equals |= {flop: flops for flops in twins.values() for flop in flops if len(flops) > 1}
    options = {
        number: [2 * other ^ (values[other] ^ values[number]) & 1 for other in others]
        for number, others in equals.items()
    }
    first = {n: signals[0] for n, signals in options.items() if signals[0] >> 1 != n}
    sure = {n: signal for n, signal in first.items() if signal <= HIGH}
    rest = {n: signal for n, signal in first.items() if signal > HIGH or ordered.whole(n) != n}
    wanted = chunks.whole_operators(ordered, sure)
    wanted |= chunks.worthwhile(ordered, rest, clocked=bool(model.flops)).keys()
    for flops in twins.values():
        if not _is_one_hot(ordered.circuit, flops) or wanted.intersection(flops):
            wanted.update(flops)
    return {number: signals for number, signals in options.items() if number in wanted}


def _is_one_hot(circuit: Circuit, flops: list[int]) -> bool:
    """Whether they are a pair that feed each other, as the flops of a two-state machine do."""
    return len(flops) == 2 and all(
        other in circuit.cone([circuit.drivers[flop][0] >> 1])
        for flop, other in (flops, flops[::-1])
    )


def _in_fan_in(ordered: OrderedCircuit, values: dict[int, int]) -> dict[int, list[int]]:
    """For each node, the nearest nodes in its fan-in that have its value, or the inverse."""
    sizes = Counter(value >> 1 for value in values.values())
    found = {}
    repeated: list[int] = []  # the nodes whose value is not unique. A mask has a bit for each.
    masks: defaultdict[int, int] = defaultdict(int)
    behind: dict[int, int] = {}
    sources: dict[int, set[int]] = {}
    for number in ordered.places:
        behind[number] = 0
        if ordered.circuit.nodes[number].op is not Op.MARK:
            for read in ordered.reads[number]:
                behind[number] |= behind[read]
        group = values[number] >> 1 if number in values else None
        if group == 0:
            found[number] = [0]
        elif group and sizes[group] > 1:
            equals = [repeated[index] for index in _set_bits(behind[number] & masks[group])]
            sources[number] = set(equals).union(*(sources[other] for other in equals))
            if equals and not _is_structure(ordered, number, equals):
                found[number] = [
                    n for n in equals if sources[n].isdisjoint(equals) or ordered.whole(n) != n
                ]
            behind[number] = behind[number] & ~masks[group] | 1 << len(repeated)
            masks[group] |= 1 << len(repeated)
            repeated.append(number)
    return found


def _set_bits(mask: int) -> Iterable[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _is_structure(ordered: OrderedCircuit, number: int, equals: list[int]) -> bool:
    """Whether a gate is a carry skip, or decodes a state in full where one bit would do."""
    circuit = ordered.circuit
    node = circuit.nodes[number]
    if node.op is Op.AND and all(map(circuit.is_flop, ordered.reads[number])):
        return True
    return any(skip_logic(circuit.nodes, node.operands, other) for other in equals)


def _unreachable(
    model: CircuitModel, constants: dict[int, int], known: Classes, budget: Budget
) -> dict[int, int]:
    """Those of the seeming constants that IC3 proves. The most widely read are tried first."""
    ordered, system = model.ordered, model.system
    facts = [system.graph.xor(a, b) ^ 1 for a, b in known.leaders().items()]

    def urgency(number: int) -> tuple[int, ...]:
        follows = any(read in constants for read in ordered.reads[number])
        return follows, -ordered.usage.readers[number], ordered.places[number]

    proved = {}
    for number in sorted((n for n in constants if n not in model.flops), key=urgency):
        bad = model.literals[number] ^ constants[number]
        if budget and reachability.never(system, bad, facts, budget.part(_ONE_SIGNAL)):
            facts.append(bad ^ 1)
            proved[number] = constants[number]
    return {number: proved[number] for number in chunks.whole_operators(ordered, proved)}


def _cheapest(ordered: OrderedCircuit, options: Options) -> dict[int, int]:
    """Of equal computations, keeps the one that adds least to what is kept already.

    The deepest choice comes first, and so the other bits of a word follow it.
    """
    if all(len(signals) == 1 for signals in options.values()):
        return {number: signal for number, (signal,) in options.items()}
    circuit = ordered.circuit
    kept, chosen = {0}, {}
    undecided: list[tuple[int, int, int]] = []

    def inputs(number: int) -> list[int]:
        return [*itertools.chain(*ordered.words[number]), *circuit.drivers.get(number, ())]

    def cone(signals: Iterable[int], stops: Container[int]) -> set[int]:
        found, pending = set(), list(signals)
        while pending:
            number = pending.pop() >> 1
            if number not in kept and number not in found:
                found.add(number)
                pending += () if number in stops else inputs(number)
        return found

    def keep(signals: Iterable[int]) -> None:
        for number in cone(signals, options):
            if number not in options:
                kept.add(number)
            elif number not in chosen:
                heapq.heappush(
                    undecided, (-circuit.levels[number], -ordered.places[number], number)
                )

    def cost(signal: int) -> tuple[int, ...]:
        logic = (n for n in cone([signal], ()) if circuit.nodes[n].op is not Op.BIT)
        pins = [pin for number in logic for pin in inputs(number)]
        inversions = (signal & 1) + sum(pin & 1 for pin in pins)
        return (
            len(pins),
            inversions,
            -circuit.levels[signal >> 1],
            ordered.places.get(signal >> 1, 0),
        )

    keep(ordered.outputs)
    while undecided:
        if (number := heapq.heappop(undecided)[-1]) not in chosen:
            chosen[number] = signal = min(options[number], key=cost)
            if signal >> 1 not in kept:
                kept.add(signal >> 1)
                chosen[signal >> 1] = signal & ~1
                keep(inputs(signal >> 1))
    return {number: signal for number, signal in chosen.items() if signal >> 1 != number}
