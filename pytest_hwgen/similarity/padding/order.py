"""Orders a circuit's live nodes by structure alone.

What a solver proves within a budget depends on the order of its variables. So that order must owe
nothing to names, or to the order of the source.
"""

import zlib
from collections import Counter
from collections.abc import Mapping

from pytest_hwgen.similarity.canonical import arithmetic
from pytest_hwgen.similarity.canonical.arithmetic import Bits
from pytest_hwgen.similarity.canonical.circuit import Circuit, Op
from pytest_hwgen.similarity.canonical.normalise import Usage

_MOST_ROUNDS = 8


class OrderedCircuit:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.usage = circuit, Usage(circuit)
        live = sorted(self.usage.readers)
        self.words = {number: self._words(number) for number in live}
        """Each live node's operands, in groups: an operator's words, or single signals."""
        self._colours = dict.fromkeys([0, *live], 0)
        self.reads = {n: [s >> 1 for bits in self.words[n] for s in bits if s > 1] for n in live}
        """The nodes that each node reads in the same cycle."""
        ports = {name: [s >> 1 for s in bits] for name, bits in circuit.outputs.items()}
        for number in live:
            if (node := circuit.nodes[number]).op is Op.INPUT:
                ports.setdefault(node.detail[0], []).append(number)
        self._refine(dict.fromkeys(ports, 0))
        # Only ports that nothing in the structure tells apart stay in the order of their names.
        names = sorted(ports, key=lambda name: ([self._colours[n] for n in ports[name]], name))
        self._refine({name: place for place, name in enumerate(names)})

        self.outputs = [signal for name in names for signal in circuit.outputs.get(name, ())]
        self.places: dict[int, int] = {}
        """Each live node's place. The keys are in that order, which is topological."""
        pending = self.outputs.copy()
        for signal in pending:
            self._visit(signal >> 1, pending)

    def whole(self, number: int) -> int:
        """The operator that a node is a bit of, or else the node."""
        return self.reads[number][0] if self.circuit.nodes[number].op is Op.BIT else number

    def live(self, replaced: Mapping[int, int]) -> set[int]:
        """The nodes that outputs would depend on, with these nodes replaced by these signals."""
        live, pending = {0}, [signal >> 1 for signal in self.outputs]
        while pending:
            if (number := pending.pop()) not in live:
                live.add(number)
                if number in replaced:
                    pending.append(replaced[number] >> 1)
                else:
                    pending += self.reads[number]
                    pending += (signal >> 1 for signal in self.circuit.drivers.get(number, ()))
        return live - {0}

    def _words(self, number: int) -> list[Bits]:
        node = self.circuit.nodes[number]
        if node.op is not Op.WORD:
            return [(signal,) for signal in node.operands]
        return arithmetic.live_operands(node, self.usage.widths[number])

    def _commutes(self, number: int) -> bool:
        node = self.circuit.nodes[number]
        word = node.op is Op.WORD and node.detail[0] in arithmetic.COMMUTATIVE
        return word or node.op in (Op.AND, Op.XOR)

    def _colour(self, bits: Bits) -> int:
        return hash(tuple([self._colours[signal >> 1] + (signal & 1) for signal in bits]))

    def _refine(self, ports: dict[str, int]) -> None:
        """Colours each node by what it reads, and by what reads it, until no more nodes differ."""
        circuit, colours = self.circuit, self._colours
        for number in self.words:
            op, _, detail = circuit.nodes[number]
            label = (ports[detail[0]], *detail[1:]) if op is Op.INPUT else detail
            label = (int(op), label[0] if op is Op.WORD else label, circuit.initial.get(number))
            colours[number] = hash((colours[number], zlib.crc32(repr(label).encode())))
        commuting = set(filter(self._commutes, self.words))
        for _ in range(_MOST_ROUNDS):
            before = len(set(colours.values()))
            for number, words in self.words.items():
                parts = [self._colour(bits) for bits in words or [circuit.drivers.get(number, ())]]
                colours[number] = hash(
                    (colours[number], *(sorted(parts) if number in commuting else parts))
                )
            readers: Counter[int] = Counter()
            for name, bits in circuit.outputs.items():
                for index, signal in enumerate(bits):
                    readers[signal >> 1] += hash((ports[name], index, signal & 1))
            for number in self.words.keys() & circuit.drivers.keys():
                for signal in circuit.drivers[number]:
                    readers[signal >> 1] += colours[number]
            for number, reads in reversed(self.reads.items()):
                colours[number] = colour = hash((colours[number], readers[number]))
                for read in reads:
                    readers[read] += colour
            if len(set(colours.values())) in (before, len(colours)):
                break

    def _visit(self, number: int, pending: list[int]) -> None:
        if number and number not in self.places:
            if self._commutes(number):
                self.words[number].sort(key=self._colour)
            for bits in self.words[number]:
                for signal in bits:
                    self._visit(signal >> 1, pending)
            self.places[number] = len(self.places)
            pending += self.circuit.drivers.get(number, ())
