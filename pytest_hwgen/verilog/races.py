"""Finds processes whose result in Icarus depends on the order in which it runs them."""

import functools
import graphlib
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyslang.ast import ExpressionKind, ProceduralBlockKind, StatementKind, SymbolKind

from pytest_hwgen.verilog.tree import NAMES, SELECTS, every, root_of, targets


@dataclass(frozen=True)
class _Process:
    clocked: bool
    implicit: bool
    """An always_comb or always_latch, which is not sensitive to signals that it writes."""
    reads: set[str]
    writes: set[str]
    blocking: set[str]
    partial: set[str]
    glitches: set[str]
    """Signals assigned twice in one run, as after a default, so they can change and change back."""


def has_race(top: Any) -> bool:
    """Whether the processes of the elaborated design race, miss a change or never settle."""
    blocks = [
        block
        for block in every(top, SymbolKind.ProceduralBlock)
        if block.procedureKind is not ProceduralBlockKind.Initial
    ]
    if len(blocks) < 2:
        return False
    aliases = _aliases(top)
    processes = [_process(block, aliases) for block in blocks]
    return _race(processes) or _shared_vector(processes) or _ping_pong(processes)


def _race(processes: list[_Process]) -> bool:
    """One clocked process reads what another sets with `=`, so their order decides the result."""
    clocked = [process for process in processes if process.clocked]
    racing = {name for process in clocked for name in process.blocking}
    return any((process.reads - process.writes) & racing for process in clocked)


def _shared_vector(processes: list[_Process]) -> bool:
    """An always_comb that writes part of a vector misses changes to its other parts."""
    writers = Counter(name for process in processes for name in process.writes)
    return any(
        writers[name] > 1
        for process in processes
        if process.implicit
        for name in process.partial & process.reads
    )


def _ping_pong(processes: list[_Process]) -> bool:
    """Combinational processes whose glitches trigger each other never settle."""
    logic = [process for process in processes if not process.clocked]
    sources = defaultdict(set)
    for number, process in enumerate(logic):
        for name in process.glitches:
            sources[name].add(number)
    woken_by = {
        number: {
            other
            for name in process.reads - (process.writes - process.partial)
            for other in sources[name] - {number}
        }
        for number, process in enumerate(logic)
    }
    try:
        graphlib.TopologicalSorter(woken_by).prepare()
    except graphlib.CycleError:
        return True
    return False


def _process(block: Any, aliases: dict[str, str]) -> _Process:
    def name(value: Any) -> str:
        return _resolve(value.symbol.hierarchicalPath, aliases)

    writes: Counter[str] = Counter()
    blocking, partial = set(), set()
    for assignment in every(block, ExpressionKind.Assignment):
        for target in targets(assignment.left):
            if root := root_of(target):
                writes[name(root)] += 1
                if not assignment.isNonBlocking:
                    blocking.add(name(root))
                if target.kind in SELECTS and root.type.isIntegral:
                    partial.add(name(root))
    uses = Counter(map(name, every(block, *NAMES)))
    most = _most_writes(block.body, name)
    timing = block.body.timing if block.body.kind is StatementKind.Timed else None
    return _Process(
        clocked=bool(timing and re.search(r"\b(?:pos|neg)?edge\b", str(timing.syntax))),
        implicit=block.procedureKind
        in (ProceduralBlockKind.AlwaysComb, ProceduralBlockKind.AlwaysLatch),
        reads=set(uses - writes),
        writes=set(writes),
        blocking=blocking,
        partial=partial,
        glitches={signal for signal in blocking if most[signal] > 1},
    )


def _most_writes(statement: Any, name: Callable[[Any], str]) -> Counter[str]:
    """How often one run of a statement can assign each signal. A loop counts as two runs."""
    kind = statement.kind
    if kind is StatementKind.ExpressionStatement:
        if statement.expr.kind is not ExpressionKind.Assignment:
            return Counter()
        return Counter(map(name, filter(None, map(root_of, targets(statement.expr.left)))))
    if kind is StatementKind.Conditional:
        parts = [statement.ifTrue, statement.ifFalse]
    elif kind is StatementKind.Case:
        parts = [*(item.stmt for item in statement.items), statement.defaultCase]
    elif kind is StatementKind.List:
        parts = list(statement.list)
    else:
        parts = [getattr(statement, "stmt", None), getattr(statement, "body", None)]
    counts = [_most_writes(part, name) for part in parts if part is not None]
    if kind in (StatementKind.Conditional, StatementKind.Case):
        return functools.reduce(operator.or_, counts, Counter())
    return sum(counts * (2 if kind.name.endswith("Loop") else 1), Counter())


def _aliases(top: Any) -> dict[str, str]:
    """Maps together the names of one signal, joined by a port or a plain `assign`."""
    pairs = []
    for instance in every(top, SymbolKind.Instance):
        for connection in instance.portConnections:
            inner = getattr(connection.port, "internalSymbol", None)
            if inner and (outer := connection.expression):
                is_output = outer.kind is ExpressionKind.Assignment
                pairs.append((inner, outer.left if is_output else outer))
    for driver in every(top, SymbolKind.ContinuousAssign):
        if (assignment := driver.assignment).kind is ExpressionKind.Assignment and (
            assignment.left.kind is ExpressionKind.NamedValue
        ):
            pairs.append((assignment.left.symbol, assignment.right))
    pairs += [(net, net.initializer) for net in every(top, SymbolKind.Net) if net.initializer]
    aliases: dict[str, str] = {}
    for symbol, value in pairs:
        while value.kind is ExpressionKind.Conversion:
            value = value.operand
        if value.kind is ExpressionKind.NamedValue:
            one, other = (_resolve(s.hierarchicalPath, aliases) for s in (symbol, value.symbol))
            if one != other:
                aliases[one] = other
    return aliases


def _resolve(name: str, aliases: dict[str, str]) -> str:
    while name in aliases:
        name = aliases[name]
    return name
