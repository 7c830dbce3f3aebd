"""The pieces that baselines are written from."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

Lines: TypeAlias = "str | Iterable[Lines]"
"""Lines of Verilog without indentation, nested at will. Empty text is left out."""

GAP = " "
"""A blank line."""

_OPENS = re.compile(r"^(case|casez|function)\b|\bbegin$")
_CLOSES = re.compile(r"end(case|function)?\b")


def laid_out(lines: Lines) -> str:
    """A module's body, indented and wrapped."""
    depth, result = 1, []
    for line in _flat(lines):
        depth -= bool(_CLOSES.match(line))
        margin = "  " * depth
        further = margin + ("// " if line.startswith("//") else "    ")
        result.append(
            textwrap.fill(line, 100, initial_indent=margin, subsequent_indent=further)
            if len(margin + line) > 100
            else (margin + line).rstrip()
        )
        depth += bool(_OPENS.search(line))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(result)).strip("\n")


def _flat(lines: Lines) -> Iterator[str]:
    if isinstance(lines, str):
        yield from map(str.strip, lines.splitlines())
    else:
        for each in lines:
            yield from _flat(each)


def width_of(largest: int) -> int:
    return max(largest.bit_length(), 1)


def dec(width: int, value: int) -> str:
    return f"{width}'{'b' if width == 1 else 'd'}{value}"


def hexa(width: int, value: int) -> str:
    return f"{width}'h{value:0{-(-width // 4)}x}" if width > 1 else dec(1, value)


def part(name: str, low: int, width: int) -> str:
    return f"{name}[{low}]" if width == 1 else f"{name}[{low + width - 1}:{low}]"


def joined(items: Iterable[str]) -> str:
    """The concatenation, from the most significant item down."""
    first, *rest = items
    return f"{{{', '.join([first, *rest])}}}" if rest else first


def is_at(name: str, level: int) -> str:
    return name if level else f"!{name}"


def logic(width: int, *names: str) -> str:
    return f"logic{f' [{width - 1}:0]' * (width > 1)} {', '.join(names)};"


def states(names: Iterable[str]) -> tuple[int, Lines]:
    """The width of a state register, and a constant for each state."""
    ordered = list(names)
    width = width_of(len(ordered) - 1)
    kind = f"localparam logic [{width - 1}:0]"
    return width, [f"{kind} {name} = {dec(width, n)};" for n, name in enumerate(ordered)]


def comb(*lines: Lines) -> Lines:
    return [GAP, "always_comb begin", lines, "end", GAP]


def function(heading: str, *lines: Lines) -> Lines:
    return [GAP, f"function automatic {heading};", lines, "endfunction", GAP]


def when(condition: str, *lines: Lines) -> Lines:
    """The lines under `if`, or as they are if the condition is empty."""
    return chain([(condition, lines)])


def chain(branches: Iterable[tuple[str, Lines]]) -> Lines:
    """`if`, `else if` and so on. An empty condition always holds, and so ends the chain."""
    arms = [(condition, list(_flat(lines))) for condition, lines in branches]
    if not any(lines for _, lines in arms):
        return []
    if not arms[0][0]:
        return arms[0][1]
    heads = [
        ("else " if number else "") + (f"if ({condition}) " if condition else "")
        for number, (condition, _) in enumerate(arms)
    ]
    if all(len(lines) == 1 and not lines[0].startswith(("if", "for")) for _, lines in arms):
        return [head + lines[0] for head, (_, lines) in zip(heads, arms, strict=True)]
    opened = [f"{'end ' * (number > 0)}{head}begin" for number, head in enumerate(heads)]
    return [[(head, lines) for head, (_, lines) in zip(opened, arms, strict=True)], "end"]


def case(
    subject: str, arms: Iterable[tuple[str, Lines]], keyword: str = "case", otherwise: bool = True
) -> Lines:
    """Without `otherwise`, the arms cover every value, and no `default` is added."""
    flat = {label: list(_flat(lines)) for label, lines in arms}
    flat.setdefault("default", [";"] * otherwise)
    written = [
        f"{label}: {lines[0]}" if len(lines) == 1 else [f"{label}: begin", lines, "end"]
        for label, lines in flat.items()
        if lines
    ]
    return [f"{keyword} ({subject})", written, "endcase"]


def registers(starts: Mapping[str, str], *updates: Lines) -> Lines:
    """A clocked process. `starts` has the value after a reset of each register that needs one."""
    resets = [f"{name} <= {value};" for name, value in starts.items()]
    opening = ["always_ff @(posedge clk) begin", "if (rst) begin", resets, "end else begin"]
    return [GAP, opening, updates, "end", "end", GAP]


def output_stage(
    results: Mapping[str, str], starts: Mapping[str, str] | None = None, *updates: Lines
) -> Lines:
    """A stream's handshake and result registers. `updates` happen when an input is taken."""
    taken = "in_valid && in_ready"
    return [
        GAP,
        "assign in_ready = !out_valid || out_ready;",
        registers(
            {"out_valid": "1'b0", **(starts or {})},
            "if (in_ready) out_valid <= in_valid;",
            when(taken, updates),
        ),
        "always_ff @(posedge clk) begin",
        when(taken, [f"{name} <= {value};" for name, value in results.items()]),
        "end",
    ]
