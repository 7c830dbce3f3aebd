"""Rewrites a word-level netlist with nothing left of the source's names or order.

Yosys's passes visit cells in the order of their names, and what they share, merge or rebuild
depends on that order. So it is fixed, by structure, before the first of them runs.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from pytest_hwgen.netlist.words import UNDRIVEN, Bit, Json, WordCell, Words, parameter

Colour = tuple[int, ...]

_COMMUTATIVE = {
    *("$and", "$or", "$xor", "$xnor", "$add", "$mul", "$logic_and", "$logic_or"),
    *("$eq", "$ne", "$eqx", "$nex"),
}
_REDUCTIONS = {
    *("$reduce_and", "$reduce_or", "$reduce_xor", "$reduce_xnor", "$reduce_bool", "$logic_not"),
}
# Enough to tell real designs' cells apart, without making a long chain cost its length squared.
_ROUNDS = 24


def in_word_order(words: Words) -> tuple[Json, dict[str, str]]:
    """A module in Yosys's JSON, and the source's names: of each port, and of each stored bit.

    The key of a stored bit is its wire and its position there, with a space between. Yosys may
    drop that wire for an equal one, but keeps a cell's `src`, which is the key of its whole word.
    """
    _merge_duplicates(words)
    colours = _WordColours(words)
    colours.refine()
    # Only ports that nothing in the structure tells apart stay in the order of their names.
    words.ports.sort(key=colours.of.__getitem__)
    colours.of.update((port, -1 - number) for number, port in enumerate(words.ports))
    colours.refine()
    nodes = words.reached(lambda node: _arrange(node, colours.colour_of))
    return _module(words.ports, nodes, words.stored_names())


class _WordColours:
    """Colour refinement: a number for each cell that depends only on the graph around it."""

    def __init__(self, words: Words) -> None:
        self._drivers = words.drivers
        self._nodes = words.reached()
        self.of: dict[WordCell, int] = {}
        self._rank([_label(node) for node in self._nodes])

    def colour_of(self, bit: Bit) -> Colour:
        if isinstance(bit, str):
            return _plain(bit)
        driver, position = self._drivers[bit]
        return self.of[driver], position

    def refine(self) -> None:
        """Colours nodes alike only if what they read, and what reads them, is coloured alike."""
        nodes, count = self._nodes, 0
        reads = [(node, Counter(self._drivers[net][0] for net in node.nets)) for node in nodes]
        for _ in range(_ROUNDS):
            readers = defaultdict(list)
            for node, drivers in reads:
                for driver, bits in drivers.items():
                    readers[driver].append((self.of[node], bits))
            marks = [(self.of[n], _operands(n, self.colour_of), sorted(readers[n])) for n in nodes]
            before, count = count, self._rank(marks)
            if count in (before, len(nodes)):
                break

    def _rank(self, marks: Sequence[Any]) -> int:
        """Colours each node by the rank of its mark, and counts the colours."""
        colour, previous = -1, None
        for index in sorted(range(len(marks)), key=marks.__getitem__):
            colour += marks[index] != previous
            self.of[self._nodes[index]], previous = colour, marks[index]
        return colour + 1


def _merge_duplicates(words: Words) -> None:
    """Merges cells that have the same kind and inputs, so that no tie is left to break."""
    first: dict[object, WordCell] = {}
    same: dict[Bit, Bit] = {}

    def reconnect(node: WordCell) -> None:
        node.inputs = {pin: [same.get(b, b) for b in bits] for pin, bits in node.inputs.items()}

    for node in words.reached():
        reconnect(node)
        if not node.port and "Q" not in node.outputs:
            twin = first.setdefault((_label(node), _operands(node, _plain)), node)
            for pin, bits in node.outputs.items():
                same.update(zip(bits, twin.outputs[pin], strict=True))
    words.reached(reconnect)  # for those that read round a loop


def _plain(bit: Bit) -> Colour:
    return (-ord(bit),) if isinstance(bit, str) else (bit,)


def _commutes(node: WordCell) -> bool:
    return node.kind in _COMMUTATIVE and node.parameters["A_SIGNED"] == node.parameters["B_SIGNED"]


def _label(node: WordCell) -> tuple[object, ...]:
    parameters = tuple(item for item in node.parameters.items() if not item[0].endswith("WIDTH"))
    widths = tuple(map(len, node.outputs.values()))
    return node.kind, parameters, widths, node.initial, node.port == UNDRIVEN


def _operands(node: WordCell, colour_of: Callable[[Bit], Colour]) -> tuple[object, ...]:
    """The colours of a cell's operands, with interchangeable ones sorted."""
    if node.kind == "$pmux":
        cases = sorted(tuple(map(colour_of, case)) for case in node.cases)
        return tuple(map(colour_of, node.inputs["A"])), *cases
    words = [tuple(map(colour_of, bits)) for bits in node.inputs.values()]
    if node.kind in _REDUCTIONS:
        return tuple(sorted(words[0]))
    return tuple(sorted(words) if _commutes(node) else words)


def _arrange(node: WordCell, colour_of: Callable[[Bit], Colour]) -> None:
    """Sorts a cell's interchangeable operands and case items by their colours."""

    def key(bits: list[Bit]) -> tuple[int, list[Colour]]:
        # A constant goes last, where Yosys's patterns expect it.
        return -sum(isinstance(bit, int) for bit in bits), list(map(colour_of, bits))

    pins = node.inputs
    if _commutes(node):
        pins["A"], pins["B"] = sorted(pins.values(), key=key)
        node.parameters |= {f"{pin}_WIDTH": parameter(len(pins[pin])) for pin in "AB"}
    elif node.kind in _REDUCTIONS:
        pins["A"] = sorted(pins["A"], key=colour_of)
    elif node.kind == "$pmux":
        cases = sorted(node.cases, key=key)
        pins["S"] = [case[0] for case in cases]
        pins["B"] = [bit for case in cases for bit in case[1:]]


def _module(
    ports: list[WordCell], nodes: list[WordCell], names: dict[Bit, str]
) -> tuple[Json, dict[str, str]]:
    numbers: dict[Bit, int] = {}
    labels = {}

    def renumbered(bits: list[Bit]) -> list[Bit]:
        return [b if isinstance(b, str) else numbers.setdefault(b, len(numbers) + 2) for b in bits]

    module: Json = {"ports": {}, "cells": {}, "netnames": {}}
    for number, port in enumerate(ports):
        (bits,) = (port.inputs | port.outputs).values()
        module["ports"][f"p{number:07}"] = {"direction": port.kind, "bits": renumbered(bits)}
        labels[f"p{number:07}"] = port.port
        for position, bit in enumerate(bits):
            if bit in names:
                labels[f"p{number:07} {position}"] = names[bit]
    for number, node in enumerate(node for node in nodes if not node.port):
        pins = {pin: renumbered(bits) for pin, bits in (node.inputs | node.outputs).items()}
        cell: Json = {"type": node.kind, "parameters": node.parameters, "connections": pins}
        module["cells"][f"$c{number:07}"] = cell
        attributes = {"init": node.initial} if node.initial.strip("x") else {}
        for pin in node.outputs:
            module["netnames"][f"$n{number:07}{pin}"] = {
                "bits": pins[pin],
                "attributes": attributes,
            }
        if held := [names.get(bit, "") for bit in node.outputs.get("Q", [])]:
            wire = f"$n{number:07}Q"
            cell["attributes"] = {"src": wire}
            labels[wire] = held[0].partition(" (bit ")[0]
            labels |= {f"{wire} {position}": name for position, name in enumerate(held)}
    return module, labels
