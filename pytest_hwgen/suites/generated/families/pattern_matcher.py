"""Monitors that find drawn regular expressions in a stream of symbols."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec

_LETTERS = "ABCDEFGH"


class _Node(NamedTuple):
    kind: str
    """`class`, `sequence`, `choice`, or one of `?`, `*` and `+`."""
    parts: tuple["_Node", ...] = ()
    symbols: tuple[int, ...] = ()


_Rest = tuple[_Node, ...]
"""What has yet to be matched. It always ends in a class."""


@dataclass(frozen=True)
class _Matcher:
    width: int
    patterns: list[_Node]
    overlaps: bool
    tolerant: bool
    """It also finds the first pattern with one wrong symbol."""


def draft(dice: Dice, level: Level) -> Draft:
    m = _draw(dice, level)
    pins = [pin_in("valid strobe"), pin_in("symbol token code", m.width)]
    pins += [pin_out("found match hit", len(m.patterns))]
    pins += [pin_out("near almost")] * m.tolerant

    def traffic(rng: Random) -> Iterator[dict[str, int]]:
        for symbol in _example(rng.choice(m.patterns), rng):
            if rng.random() < 0.1:
                yield {"valid": int(rng.random() < 0.4)}
            yield {"valid": 1} | ({"symbol": symbol} if rng.random() < 0.96 else {})

    bench = Clocked(
        partial(_Model, m),
        latency=(1, dice.between(1, 3)),
        after_reset={"found": 0} | ({"near": 0} if m.tolerant else {}),
        stimulus=traffic,
        idle={"valid": 0},
    )
    return Draft("matcher pattern_monitor scanner", "control", pins, _spec(m), bench, _rtl(m))


def _draw(dice: Dice, level: Level) -> _Matcher:
    width = 2 if level is Level.EASY else 3

    def atom(without: tuple[int, ...] = ()) -> _Node:
        allowed = [symbol for symbol in range(2**width) if symbol not in without]
        count = dice.pick([1, 1, 2] if width == 2 else [1, 2, 2, 3])
        return _Node("class", symbols=tuple(sorted(dice.some(allowed, count))))

    def pair() -> _Node:
        return _Node("sequence", (atom(), atom()))

    def pattern(items: int) -> _Node:
        # With a plain class at each end, no part is redundant in a search that starts anywhere.
        first, middle = atom(), []
        for kind in dice.shuffled([dice.pick("*+"), *dice.some("?||..*", items - 1)]):
            if kind == "|":
                one = atom()
                other = _Node("sequence", (atom(one.symbols), atom()))
                middle.append(_Node("choice", (one, other)))
            elif kind == ".":
                middle.append(atom())
            else:
                grouped = level > Level.EASY and dice.chance(0.4)
                middle.append(_Node(kind, (pair() if grouped else atom(first.symbols),)))
        return _Node("sequence", (first, *middle, atom(first.symbols)))

    sizes = ([dice.between(2, 3)], [3, dice.between(2, 3)], [dice.between(3, 4), 2])[level]
    return _Matcher(width, list(map(pattern, sizes)), dice.chance(), level is Level.HARD)


def _example(node: _Node, rng: Random) -> Iterator[int]:
    if node.kind == "class":
        yield rng.choice(node.symbols)
        return
    times = {"?": [0, 1], "*": [0, 1, 2, 4], "+": [1, 2, 4]}
    parts = [rng.choice(node.parts)] if node.kind == "choice" else list(node.parts)
    for part in parts * rng.choice(times.get(node.kind, [1])):
        yield from _example(part, rng)


def _written(node: _Node) -> str:
    inner = list(map(_written, node.parts))
    if node.kind == "class":
        letters = "".join(_LETTERS[symbol] for symbol in node.symbols)
        return letters if len(letters) == 1 else f"[{letters}]"
    if node.kind in ("sequence", "choice"):
        return " ".join(inner) if node.kind == "sequence" else f"({' | '.join(inner)})"
    return (inner[0] if node.parts[0].kind == "class" else f"({inner[0]})") + node.kind


def _spec(m: _Matcher) -> list[str]:
    several, last = len(m.patterns) > 1, 2**m.width - 1
    names = [f"`found[{n}]`" for n in range(len(m.patterns))] if several else ["`found`"]
    return [
        prose.text(
            "<<The module watches|A monitor looks for patterns in>> a stream of symbols. Each",
            "cycle with `valid` high brings one on `symbol`. Other cycles add nothing to the",
            f"stream, and their outputs are 0. The letters A to {_LETTERS[last]} stand for the",
            f"values 0 to {last}. Patterns are regular expressions, in which spaces mean nothing:",
            "[AB] is either symbol, X? is X or nothing, X* is X any number of times or never, X+",
            "is X once or more, and (X | Y) is either X or Y.",
        ),
        prose.bullets(f"{name}: {_written(p)}" for name, p in zip(names, m.patterns, strict=True)),
        prose.text(
            f"For each symbol, {'each bit of ' * several}`found` says whether some run of",
            "consecutive symbols that ends with this one matches its pattern. A run may start at",
            "any symbol since the reset,",
            "so matches can overlap."
            if m.overlaps
            else "but only after the last earlier symbol for which `found` was not 0."
            + " So a match of either pattern discards the progress of both." * several,
            f"`near` says whether such a run matches the pattern of {names[0]} as it is, or would "
            "if one of its symbols were replaced by another. No symbol may be added or left out. "
            "`near` has no effect on later matches." * m.tolerant,
        ),
    ]


class _Model:
    """Keeps what each partial match still needs, with the number of its wrong symbols."""

    def __init__(self, matcher: _Matcher) -> None:
        self.m = matcher
        self.partial: list[set[tuple[_Rest, int]]] = [set() for _ in matcher.patterns]

    def step(self, valid: int, symbol: int) -> dict[str, int]:
        found = near = 0
        for number, pattern in enumerate(self.m.patterns if valid else []):
            reached = {
                (after, wrong + (symbol not in allowed))
                for rest, wrong in [*self.partial[number], ((pattern,), 0)]
                for allowed, after in _continuations(rest)
            }
            found |= (((), 0) in reached) << number
            near |= number == 0 and bool({((), 0), ((), 1)} & reached)
            most = self.m.tolerant and number == 0
            self.partial[number] = {(rest, n) for rest, n in reached if rest and n <= most}
        if found and not self.m.overlaps:
            self.partial = [set() for _ in self.partial]
        return {"found": found} | ({"near": near} if self.m.tolerant else {})


def _continuations(rest: _Rest) -> Iterator[tuple[tuple[int, ...], _Rest]]:
    """Each class that can come next, with what is left after it."""
    node, after = rest[0], rest[1:]
    match node.kind:
        case "class":
            yield node.symbols, after
            return
        case "sequence":
            ways = [node.parts + after]
        case "choice":
            ways = [(part, *after) for part in node.parts]
        case "?":
            ways = [node.parts + after, after]
        case "*":
            ways = [node.parts + rest, after]
        case _:
            ways = [(*node.parts, _Node("*", node.parts), *after)]
    for way in ways:
        yield from _continuations(way)


def _positions(pattern: _Node) -> list[tuple[tuple[int, ...], list[int]]]:
    """Glushkov's automaton: each class in order, with the positions that may come before it."""
    positions: list[tuple[tuple[int, ...], list[int]]] = []

    def link(lasts: list[int], firsts: list[int]) -> None:
        for first in firsts:
            positions[first][1].extend(n for n in lasts if n not in positions[first][1])

    def walk(node: _Node) -> tuple[bool, list[int], list[int]]:
        """Whether it can be empty, and the positions with which it can begin and end."""
        if node.kind == "class":
            positions.append((node.symbols, []))
            return False, [len(positions) - 1], [len(positions) - 1]
        (empty, firsts, lasts), *others = map(walk, node.parts)
        for skipped, begins, ends in others:
            if node.kind == "choice":
                empty, firsts, lasts = empty or skipped, firsts + begins, lasts + ends
            else:
                link(lasts, begins)
                firsts, lasts = firsts + begins * empty, ends + lasts * skipped
                empty = empty and skipped
        if node.kind in "*+":
            link(lasts, firsts)
        return empty or node.kind in "?*", firsts, lasts

    walk(pattern)
    return positions


def _rtl(m: _Matcher) -> Lines:
    def any_of(terms: list[str]) -> str:
        return f"({' || '.join(terms)})" if len(terms) > 1 else terms[0]

    def automaton(name: str, pattern: _Node, exact: str) -> list[tuple[str, str]]:
        """A wire for each class. With `exact`, that automaton's matches may go on wrongly."""
        wires = []
        for number, (symbols, before) in enumerate(_positions(pattern)):
            value = any_of([f"symbol == {dec(m.width, symbol)}" for symbol in symbols])
            if before:
                value += f" && {any_of([f'{name}{n}_q' for n in before])}"
            if exact:
                value = " || ".join([f"({value})", *(f"{exact}{n}_q" for n in before)])
            wires.append((f"{name}{number}", "1'b1" if exact and not before else value))
        return wires

    automata = [(name, p, "") for name, p in zip("pq", m.patterns, strict=False)]
    automata += [("loose", m.patterns[0], "p")] * m.tolerant
    lines: list[Lines] = ["// One wire for each class of a pattern: a run has just matched it."]
    states, ends = [], []
    for name, pattern, exact in automata:
        wires = automaton(name, pattern, exact)
        *kept, end = (wire for wire, _ in wires)
        lines += [GAP, f"// {_written(pattern)}{', with up to one mistake' * bool(exact)}"]
        lines.append(rtl.logic(1, *(f"{wire}_q" for wire in kept)))
        lines += [f"wire {wire} = {value};" for wire, value in wires]
        states += kept
        ends.append(end)
    results = {"near": ends.pop()} if m.tolerant else {}
    results["found"] = rtl.joined(ends[::-1])
    restart = " && !restart" * (not m.overlaps)
    return [
        lines,
        GAP,
        f"wire restart = {' || '.join(ends)};" * bool(restart),
        rtl.registers(
            dict.fromkeys([*results, *(f"{state}_q" for state in states)], "'0"),
            [f"{name} <= valid ? {value} : '0;" for name, value in results.items()],
            rtl.when("valid", [f"{state}_q <= {state}{restart};" for state in states]),
        ),
    ]
