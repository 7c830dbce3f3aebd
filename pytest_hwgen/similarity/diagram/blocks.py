"""Finds the ports, registers, counters and operators of a circuit."""

from collections.abc import Iterable
from dataclasses import dataclass

from pytest_hwgen.similarity.canonical import arithmetic
from pytest_hwgen.similarity.canonical.circuit import HIGH, Circuit, Node, Op
from pytest_hwgen.similarity.canonical.normalise import Usage, normalise
from pytest_hwgen.similarity.graph import Kind

_OPERATORS = {
    "add": Kind.ADD,
    "sub": Kind.ADD,
    "lt": Kind.COMPARE,
    "mul": Kind.MULTIPLY,
    "div": Kind.DIVIDE,
    "mod": Kind.DIVIDE,
    "signed div": Kind.DIVIDE,
    "signed mod": Kind.DIVIDE,
}
_STATES = {"flop": Kind.FLOP, "latch": Kind.LATCH, "loop": Kind.LATCH}


@dataclass(frozen=True)
class Block:
    kind: Kind
    results: frozenset[int] = frozenset()
    """The nodes by which logic reads it."""
    pins: frozenset[int] = frozenset()
    """The nodes that it reads."""
    clocks: frozenset[int] = frozenset()
    width: int = 0


def without_stray_latches(circuit: Circuit) -> Circuit:
    """Opens the latches that a state machine's `case` leaves by not listing unused codes."""

    def stray(number: int) -> bool:
        kind, last = circuit.nodes[number].detail, circuit.drivers[number][-1]
        if kind not in ("loop", "latch"):
            return False
        state = [is_flop(circuit, source) for source in _sources(circuit, [last >> 1])]
        if kind == "loop":  # as `always_comb` leaves it, with no enable to look at
            return sum(state) > 1
        # An intended enable is one signal or a product, never a list of a register's values.
        product = circuit[last].op is Op.AND and not last & 1
        return len(state) > 1 and all(state) and not product

    opened = set(filter(stray, circuit.drivers))
    return normalise(circuit, opened) if opened else circuit


def find(circuit: Circuit, usage: Usage) -> list[Block]:
    results: dict[int, set[int]] = {}
    for number in usage.readers:
        node = circuit.nodes[number]
        if node.op is Op.BIT:
            results.setdefault(node.operands[0] >> 1, set()).add(number)

    blocks = {}
    for number in usage.readers:
        node, own = circuit.nodes[number], frozenset(results.get(number, [number]))
        if node.op is Op.INPUT:
            blocks[number] = Block(Kind.INPUT, own)
        elif node.op is Op.STATE:
            kind, drivers = _STATES.get(node.detail, Kind.OTHER), circuit.drivers[number]
            data, clock = (drivers, ()) if kind is Kind.OTHER else (drivers[:1], drivers[1:2])
            blocks[number] = Block(kind, own, nodes_of(data), nodes_of(clock))
        elif node.op is Op.WORD:
            pins = frozenset(pin for pin in nodes_of(node.operands) if pin in usage.readers)
            kind = operator_kind(node)
            if kind is Kind.ADD and len(own) == 1:  # only its carry or its borrow is used
                kind = Kind.COMPARE
            # An incrementer is often wider than it need be, like the counter that it serves.
            blocks[number] = Block(kind, own, pins, width=len(pins) * (kind is not Kind.INCREMENT))

    for flops in _counters(circuit, blocks):
        bits = [blocks.pop(flop) for flop in flops]
        pins = frozenset(pin for bit in bits for pin in bit.pins)
        clocks = frozenset(clock for bit in bits for clock in bit.clocks)
        blocks[min(flops)] = Block(Kind.COUNTER, frozenset(flops), pins, clocks)
    signals = (signal for bits in circuit.outputs.values() for signal in bits)
    return [*blocks.values(), *(Block(Kind.OUTPUT, pins=nodes_of((signal,))) for signal in signals)]


def nodes_of(signals: tuple[int, ...]) -> frozenset[int]:
    return frozenset(signal >> 1 for signal in signals if signal > HIGH)


def operator_kind(node: Node) -> Kind:
    kind = _OPERATORS.get(node.detail[0], Kind.OTHER)
    steps = kind is Kind.ADD and any(len(nodes_of(bits)) <= 1 for bits in arithmetic.operands(node))
    return Kind.INCREMENT if steps else kind


def _counters(circuit: Circuit, blocks: dict[int, Block]) -> list[set[int]]:
    """Each set of flops that goes through incrementers and back."""
    counters: list[set[int]] = []
    stepped: dict[int, set[int]] = {}  # by result, since `n + up - down` takes two incrementers
    for _, block in sorted(blocks.items()):
        if block.kind is Kind.INCREMENT:
            before = {pin for pin in block.pins if is_flop(circuit, pin)}
            before = before.union(*(stepped.get(pin, ()) for pin in block.pins))
            stepped |= dict.fromkeys(block.results, before)
            flops = {n for n in before if _sources(circuit, blocks[n].pins) & block.results}
            if len(flops) > 1:
                joined = flops.union(*(other for other in counters if other & flops))
                counters = [*(other for other in counters if not other & flops), joined]
    return counters


def is_flop(circuit: Circuit, number: int) -> bool:
    return bool(circuit.nodes[number].detail == "flop")


def _sources(circuit: Circuit, ends: Iterable[int]) -> set[int]:
    """The nodes, other than gates, from which gates alone lead to the `ends`."""
    seen, pending = set(), set(ends)
    while pending:
        seen.add(number := pending.pop())
        if circuit.nodes[number].op >= Op.AND:
            pending |= nodes_of(circuit.nodes[number].operands) - seen
    return {number for number in seen if circuit.nodes[number].op < Op.AND}
