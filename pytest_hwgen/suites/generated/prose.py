"""The pieces that specifications are written from."""

from collections.abc import Iterable, Sequence

from pytest_hwgen.suites.generated.dice import Dice


def text(*sentences: str) -> str:
    return " ".join(" ".join(sentences).split())


def listed(items: Iterable[object]) -> str:
    *rest, final = map(str, items)
    return f"{', '.join(rest)} and {final}" if rest else final


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def level_word(value: int) -> str:
    return "<<high|1>>" if value else "<<low|0>>"


def hexed(value: int) -> str:
    return f"0x{value:02X}"


def bit_range(low: int, width: int) -> str:
    return f"bit {low}" if width == 1 else f"bits {low + width - 1}:{low}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {text(item)}" for item in items if item)


def numbered(items: Iterable[str]) -> str:
    return "\n".join(f"{n}. {text(item)}" for n, item in enumerate(filter(None, items), 1))


def table(dice: Dice, head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown, or as lines of values between semicolons."""
    cells = [[dice.worded(text(str(cell))) for cell in row] for row in (head, *rows)]
    if dice.chance(0.25) and not any(";" in cell for row in cells for cell in row):
        return "\n".join("    " + "; ".join(cell or "-" for cell in row) for row in cells)
    cells.insert(1, ["---"] * len(head))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
