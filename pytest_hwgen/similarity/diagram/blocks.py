"""Finds the ports, registers, counters, state machines and operators of a circuit."""

from collections import defaultdict
from dataclasses import dataclass, replace

from pytest_hwgen.similarity.canonical import arithmetic
from pytest_hwgen.similarity.canonical.circuit import Circuit, Node, Op, nodes_of
from pytest_hwgen.similarity.canonical.normalise import Usage
from pytest_hwgen.similarity.diagram import counters
from pytest_hwgen.similarity.graph import Kind

SEQUENCERS = (Kind.COUNTER, Kind.MACHINE)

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
    """The nodes that are this block's outputs."""
    pins: frozenset[int] = frozenset()
    """The nodes at this block's data inputs."""
    clocks: frozenset[int] = frozenset()
    width: int = 0
    absorbed: bool = False
    """Whether it is drawn as part of a counter or an adder, and not as a block of its own."""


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
            # An incrementer's width is ignored: counters are often declared wider than needed.
            blocks[number] = Block(kind, own, pins, width=len(pins) * (kind is not Kind.INCREMENT))

    _gather_sequencers(circuit, blocks)
    _absorb_carries(circuit, usage, blocks)
    _share_comparators(circuit, blocks)
    signals = (signal for bits in circuit.outputs.values() for signal in bits)
    return [*blocks.values(), *(Block(Kind.OUTPUT, pins=nodes_of((signal,))) for signal in signals)]


def operator_kind(node: Node) -> Kind:
    kind = _OPERATORS.get(node.detail[0], Kind.OTHER)
    steps = kind is Kind.ADD and any(len(nodes_of(bits)) <= 1 for bits in arithmetic.operands(node))
    return Kind.INCREMENT if steps else kind


def _gather_sequencers(circuit: Circuit, blocks: dict[int, Block]) -> None:
    """Makes one block of each state register, and of each counter with its operators."""

    def gather(kind: Kind, flops: set[int], steps: int = 0) -> None:
        bits = [blocks.pop(flop) for flop in flops]
        pins = frozenset(pin for bit in bits for pin in bit.pins)
        clocks = frozenset(clock for bit in bits for clock in bit.clocks)
        blocks[min(flops)] = Block(kind, frozenset(flops), pins, clocks, steps)

    incrementers = {n: block.results for n, block in blocks.items() if block.kind is Kind.INCREMENT}
    counting: set[int] = set()
    for flops, steps in counters.find(circuit, incrementers):
        gather(Kind.COUNTER, flops, len(steps))
        counting |= flops
        blocks |= {step: replace(blocks[step], absorbed=True) for step in steps}
    for number, block in blocks.items():
        sides = arithmetic.operands(circuit.nodes[number]) if block.kind is Kind.COMPARE else []
        if any(nodes_of(side) <= counting for side in sides):
            blocks[number] = replace(block, absorbed=True)

    machines = defaultdict(set)
    for flop, machine in circuit.machines.items():
        machines[machine].add(flop)
    for flops in machines.values():
        if flops <= blocks.keys() - counting:
            gather(Kind.MACHINE, flops)


def _absorb_carries(circuit: Circuit, usage: Usage, blocks: dict[int, Block]) -> None:
    """An incrementer just before or after an adder is its carry in, or negates an operand."""
    adders = [b for b in blocks.values() if b.kind in (Kind.ADD, Kind.COMPARE) and not b.absorbed]
    # Look through one gate: a multiplexer may bypass the incrementer when the carry in is low.
    reads = [
        adder.pins.union(*(_gate_inputs(circuit, pin) for pin in adder.pins)) for adder in adders
    ]
    for number, block in blocks.items():
        if block.kind is Kind.INCREMENT:
            _, bits = counters.step_and_value(circuit.nodes[number])
            value = nodes_of(bits) & block.pins
            private = all(usage.readers[pin] <= 2 for pin in value)
            follows = private and any(value <= adder.results for adder in adders)
            if follows or any(block.results <= nodes for nodes in reads):
                blocks[number] = replace(block, absorbed=True)


def _share_comparators(circuit: Circuit, blocks: dict[int, Block]) -> None:
    """Merges `a < b` into an `a - b`, whose borrow it is, or else with `a > b`."""
    by_pins = defaultdict(list)
    for number, block in blocks.items():
        if block.kind is Kind.COMPARE and not block.absorbed:
            by_pins[block.pins].append(number)
    adders = [number for number, block in blocks.items() if block.kind is Kind.ADD]
    subtractors = [number for number in adders if circuit.nodes[number].detail[0] == "sub"]
    for pins, numbers in by_pins.items():
        # A difference that is known to fit leaves out its operands' high bits.
        beside = [number for number in subtractors if blocks[number].pins <= pins]
        host = beside[0] if len(beside) == 1 else numbers.pop()
        results = blocks[host].results.union(*(blocks.pop(number).results for number in numbers))
        blocks[host] = replace(blocks[host], results=results)


def _gate_inputs(circuit: Circuit, number: int) -> frozenset[int]:
    node = circuit.nodes[number]
    return nodes_of(node.operands if node.op >= Op.AND else ())
