"""Reports as LaTeX tables, which need the booktabs package. Notes become comments."""

import re
from collections.abc import Iterable

from pytest_hwgen.reports.blocks import Element, Note, Table, TableCell, one_line

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # or `\\` would take one as its argument
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\N{EN DASH}": "--",
}


def show(blocks: Iterable[Element]) -> str:
    return "\n".join(_note(b) if isinstance(b, Note) else _table(b) for b in blocks) + "\n"


def _text(text: str) -> str:
    escaped = one_line(text).translate(str.maketrans(_ESCAPES))
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", escaped)


def _note(note: Note) -> str:
    # TeX reads ^^M as the end of a line, even in a comment.
    return "\n".join(f"% {one_line(t).replace('^', '^ ')}" for t in (note.text, *note.details))


def _table(table: Table) -> str:
    def row(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    caption = f"{table.title}: {table.caption}" if table.caption else table.title
    lines = [
        "",
        r"\begin{table*}",
        r"\centering\small",
        rf"\caption{{{_text(caption)}}}",
        rf"\begin{{tabular}}{{{'l' * len(table.header)}}}",
        r"\toprule",
        row(map(_text, table.header)),
        r"\midrule",
        *(row(map(_cell, cells)) for cells in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
        "",
    ]
    return "\n".join(lines)


def _cell(cell: TableCell) -> str:
    text = rf"\textbf{{{_text(cell.text)}}}" if cell.tone in ("good", "bad") else _text(cell.text)
    return rf"{text} {{\scriptsize {_text(cell.aside)}}}" if cell.aside else text
