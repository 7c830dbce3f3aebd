"""A Weisfeiler-Lehman hash of a circuit, independent of how its nodes are numbered."""

import hashlib

from pytest_hwgen.core.digest import digest
from pytest_hwgen.similarity.canonical import arithmetic, truth
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Circuit, Node, Op

_PRIME = 2**61 - 1
_MOST_ROUNDS = 8


def fingerprint(circuit: Circuit, live: list[int], *, named: bool) -> str:
    """`live` lists the live nodes in order. Unless `named`, ports are known only by width."""
    nodes = circuit.nodes
    colours = {LOW: 0, HIGH: 1}

    def paint(number: int, *parts: object) -> None:
        colours[2 * number] = colour = _mix(*parts)
        colours[2 * number + 1] = (1 - colour) % _PRIME

    def port(name: str, index: int, width: int) -> int:
        return _mix(name if named else "", index, width)

    outputs = [
        (port(name, index, len(bits)), signal)
        for name, bits in circuit.outputs.items()
        for index, signal in enumerate(bits)
    ]
    sources = [number for number in live if nodes[number].op in (Op.INPUT, Op.STATE)]
    logic = [number for number in live if nodes[number].op not in (Op.INPUT, Op.STATE)]
    for number in sources:
        node = nodes[number]
        paint(
            number,
            port(*node.detail) if node.op is Op.INPUT else node.detail,
            number in circuit.machines,
        )

    classes = len({colours[2 * number] for number in sources})
    for _ in range(_MOST_ROUNDS):
        for number in logic:
            paint(number, int(nodes[number].op), _content(nodes[number], colours))
        ends = sorted(_mix(where, colours[signal]) for where, signal in outputs)
        # Registers and nameless inputs are told apart by what drives them and what reads them.
        read_by = dict.fromkeys([0, *live], 0)
        for where, signal in outputs:
            read_by[signal >> 1] += where
        for number in reversed(live):
            reader = _mix(colours[2 * number], 0 if number in circuit.drivers else read_by[number])
            for source in {signal >> 1 for signal in nodes[number].operands}:
                read_by[source] += reader
        driven_by = {n: [colours[s] for s in circuit.drivers.get(n, ())] for n in sources}
        for number in sources:
            paint(number, colours[2 * number], driven_by[number], read_by[number])
        before, classes = classes, len({colours[2 * number] for number in sources})
        if classes == before:
            break
    return digest(ends, sorted(colours[2 * number] for number in live))[:16]


def _content(node: Node, colours: dict[int, int]) -> object:
    if node.op >= Op.TABLE:
        controls = [colours[signal] for signal in node.controls]
        return sum(colours[data] * _polynomial(when, controls) for data, when in node.arms) % _PRIME
    if node.op is Op.WORD:
        name = node.detail[0]
        operands = [[colours[signal] for signal in bits] for bits in arithmetic.operands(node)]
        return name, sorted(operands) if name in arithmetic.COMMUTATIVE else operands
    return node.detail, sorted(colours[signal] for signal in node.operands)


def _polynomial(table: int, at: list[int]) -> int:
    """Evaluates a truth table's multilinear polynomial, which ignores the order of variables."""
    values = [0, 1]
    steps, root = truth.diagram(table, len(at))
    for index, low, high in steps:
        values.append((values[low] + at[index] * (values[high] - values[low])) % _PRIME)
    return values[root]


def _mix(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) % _PRIME
