"""Turns a tree of multiplexers into one table of what each value of the controls selects.

The table is the same for `if`, `?:`, `case` and an index, however they are nested or ordered.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from pytest_hwgen.similarity.canonical import rows, truth
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Circuit, Node, Op, nodes_of

_MOST_CONTROLS = 12
_SMALL = 8
"""In a table of at most this many signals, data count as controls too: `s ? a : 0` is symmetric."""

Arms = Iterable[tuple[int, int]]
"""Each data input, with the truth table over the controls that says when it is selected."""
SelectionTable = tuple[list[int], Arms, list[int]]
"""The controls, the arms and, for a lookup table, the controls that are its address."""


def _tested(circuit: Circuit, condition: int, levels: int = 2) -> set[int]:
    """The nodes that a condition tests, if it is a sum of products such as `s == 1 || s == 4`."""
    node = circuit[condition]
    if node.op is not Op.AND or not levels:
        return {condition >> 1} - {0}
    return set().union(*(_tested(circuit, s, levels - (s & 1)) for s in node.operands))


def too_wide(circuit: Circuit, conditions: Sequence[int]) -> bool:
    return len(set().union(*(_tested(circuit, s) for s in conditions))) > _MOST_CONTROLS


def gather(circuit: Circuit, root: int, private: Callable[[int], bool]) -> SelectionTable:
    """The table of the multiplexer tree at `root`. `private` tells which have a single reader."""
    tree: set[int] = set()
    tested: set[int] = set()
    layer = {root >> 1}
    while layer:
        selects = {circuit.nodes[number].operands[0] for number in layer}
        wider = tested.union(*(_tested(circuit, select) for select in selects))
        if len(wider) > _MOST_CONTROLS:
            wider = tested | {select >> 1 for select in selects}
        if len(wider) > _MOST_CONTROLS:
            break
        tree |= layer
        tested = wider
        data = (signal for number in layer for signal in circuit.nodes[number].operands[1:])
        layer = {signal >> 1 for signal in data if circuit[signal].op is Op.MUX and private(signal)}

    value = circuit.truth_tables(tested)
    arms: list[tuple[int, int]] = []
    conditions = []
    pending = [(root, value(HIGH))]
    while pending:
        signal, when = pending.pop()
        if when and signal >> 1 in tree:
            select, high, low = circuit[signal].operands
            conditions.append(select)
            pending.append((high ^ signal & 1, when & value(select)))
            pending.append((low ^ signal & 1, when & ~value(select)))
        elif when and _tested(circuit, signal) <= tested:  # as in `s == 1 ? 1 : s == 2`
            conditions += [signal] * (circuit[signal].op is Op.AND)
            arms += [(HIGH, when & value(signal)), (LOW, when & ~value(signal))]
        elif when:
            arms.append((signal, when))
    # Selecting among signals is a multiplexer, never a lookup table, however it is written.
    multiplexer = len(nodes_of(data for data, _ in arms)) > 1
    return (
        [2 * number for number in tested],
        arms,
        [] if multiplexer else _address(circuit, conditions),
    )


def _alternatives(circuit: Circuit, condition: int) -> Sequence[int]:
    """The separate comparisons in a condition such as `s == 1 || s == 4`."""
    node = circuit[condition]
    several = node.op is Op.AND and all(s & 1 and circuit[s].op is Op.AND for s in node.operands)
    return node.operands if several else [condition]


def _address(circuit: Circuit, conditions: Iterable[int]) -> list[int]:
    values = (value for condition in conditions for value in _alternatives(circuit, condition))
    return rows.address(circuit, (_tested(circuit, value) for value in values))


def minterms(circuit: Circuit, terms: Sequence[int]) -> SelectionTable | None:
    """The table of an AND that only excludes values, such as `s != 1 && s != 4`. Else None."""
    if not all(term & 1 and circuit[term].op is Op.AND for term in terms):
        return None
    values = [circuit[term].operands for term in terms]
    controls = [signal & ~1 for signal in values[0]]
    if len(controls) > _MOST_CONTROLS or any([s & ~1 for s in v] != controls for v in values):
        return None
    listed = sum(1 << sum((~s & 1) << i for i, s in enumerate(value)) for value in values)
    return (
        controls,
        [(LOW, listed), (HIGH, listed ^ truth.ones(len(controls)))],
        _address(circuit, terms),
    )


def choose(
    circuit: Circuit, controls: Sequence[int], arms: Arms, address: Collection[int] = ()
) -> int:
    """Builds a table in its simplest form. Controls outside `address` may be factored out."""
    controls, chosen = _restate(controls, arms, {signal & ~1 for signal in controls})
    size = len(controls)
    used = {
        control
        for index, control in enumerate(controls)
        if any(len(set(truth.cofactors(when, index, size))) > 1 for when in chosen.values())
    }
    every = used | {data & ~1 for data in chosen}
    controls, chosen = _restate(
        controls, chosen.items(), every if len(every - {LOW}) <= _SMALL else used
    )
    if len(chosen) == 1:
        return next(iter(chosen))
    if (
        address
        and chosen.keys() == {LOW, HIGH}
        and rows.only_a_gate(controls, chosen[HIGH], address)
    ):
        address = ()
    if (gate := _peel(circuit, controls, chosen, address)) is not None:
        return gate
    # Canonical polarity: the stored table is low when all the nodes that it reads are low.
    inverted = next(data for data, when in chosen.items() if when & 1) & 1
    data, tables = zip(
        *sorted((data ^ inverted, when) for data, when in chosen.items()), strict=True
    )
    op = Op.LIST if set(address) & set(controls) else Op.TABLE
    return circuit.add(Node(op, (*controls, *data), tables)) ^ inverted


def _restate(old: Sequence[int], arms: Arms, new: set[int]) -> tuple[list[int], dict[int, int]]:
    """Rewrites the arms over the `new` controls. Controls that are dropped must be unused."""
    controls = sorted(new - {LOW})
    true = truth.ones(len(controls))
    tables = {LOW: 0} | {s: truth.variable(i, len(controls)) for i, s in enumerate(controls)}
    tables |= {signal ^ 1: table ^ true for signal, table in tables.items()}
    arguments = [tables.get(signal, 0) for signal in old]
    chosen: defaultdict[int, int] = defaultdict(int)
    for data, before in arms:
        when = before if controls == old else truth.compose(before, arguments, true)
        if data in tables:
            chosen[HIGH] |= when & tables[data]
            chosen[LOW] |= when & ~tables[data]
        else:
            chosen[data] |= when
    return controls, {data: when for data, when in chosen.items() if when}


def _peel(
    circuit: Circuit, controls: list[int], chosen: dict[int, int], address: Collection[int]
) -> int | None:
    """Factors out, as a gate, a control that forces or inverts the result. None if none does."""
    size = len(controls)
    given = {signal & ~1 for signal in (*controls, *chosen)}

    def operands(op: Op, rest: int) -> tuple[int, ...]:
        """Merges like gates, so that the order in which controls are factored out is lost."""
        if circuit[rest].op is not op or rest & ~1 in given or (op is Op.AND and rest & 1):
            return (rest,)
        return (*circuit[rest].operands, rest & 1) if op is Op.XOR else circuit[rest].operands

    for index, control in enumerate(controls):
        if control in address:
            continue
        halves = {data: truth.cofactors(when, index, size) for data, when in chosen.items()}
        low, high = ({d: pair[side] for d, pair in halves.items() if pair[side]} for side in (0, 1))
        for forcing, forced, rest in ((control ^ 1, low, high), (control, high, low)):
            if len(forced) == 1 and (value := next(iter(forced))) <= HIGH:
                others = choose(circuit, controls, rest.items(), address) ^ value
                return circuit.all([forcing ^ 1, *operands(Op.AND, others)]) ^ value
        if high == {data ^ 1: when for data, when in low.items()}:
            others = choose(circuit, controls, low.items(), address)
            return circuit.parity([control, *operands(Op.XOR, others)])
    return None
