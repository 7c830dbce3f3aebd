"""Reports as GitHub's Markdown, for a CI job's summary."""

import re
from collections.abc import Iterable

from pytest_hwgen.reports import summary
from pytest_hwgen.reports.blocks import Element, Note, Table, TableCell, one_line
from pytest_hwgen.reports.report import Report

# Markup, and what GitHub would turn into a link, a formula or an emoji.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]")


def render(report: Report) -> str:
    return show("pytest-hwgen", summary.blocks(report, limit=20))


def show(title: str, blocks: Iterable[Element]) -> str:
    parts = [_note(block) if isinstance(block, Note) else _table(block) for block in blocks]
    return "\n\n".join([f"## {title}", *parts]) + "\n"


def _text(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # or it would start a numbered list


def _note(note: Note) -> str:
    text = f"**{_text(note.text)}**" if note.tone in ("bad", "warning") else _text(note.text)
    return "\n".join([text, *(f"- {_text(detail)}" for detail in note.details)])


def _table(table: Table) -> str:
    rows = [
        [_text(name) for name in table.header],
        ["---"] * len(table.header),
        *([_cell(cell) for cell in row] for row in table.rows),
    ]
    caption = f" ({_text(table.caption)})" if table.caption else ""
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### {_text(table.title)}{caption}\n\n{lines}"


def _cell(cell: TableCell) -> str:
    text = f"**{_text(cell.text)}**" if cell.tone in ("good", "bad") else _text(cell.text)
    return f"{text} {_text(cell.aside)}".strip()
