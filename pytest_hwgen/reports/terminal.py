"""Reports for a terminal."""

import io
import textwrap
from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from pytest_hwgen.reports import summary
from pytest_hwgen.reports.blocks import Element, Note, Table, TableCell, one_line
from pytest_hwgen.reports.report import Report

_STYLES = {"": "", "good": "green", "bad": "red", "warning": "yellow", "quiet": "dim"}
_GAP = 2


def render(report: Report, width: int, colour: bool) -> str:
    return show(summary.blocks(report, limit=5), width, colour)


def brief(report: Report, width: int, colour: bool) -> str:
    """For the end of a pytest run."""
    left_out = (summary.BENCH_ALONE, "By topic")
    blocks = summary.blocks(report, limit=5)
    return show(
        (b for b in blocks if isinstance(b, Note) or b.title not in left_out), width, colour
    )


def show(blocks: Iterable[Element], width: int, colour: bool) -> str:
    width = max(width, 40)
    lines: list[Text] = []
    for block in blocks:
        if isinstance(block, Note):
            lines += _note(block, width)
            continue
        if lines and lines[-1]:
            lines.append(Text())
        lines += _table(block, width)
    output = io.StringIO()
    console = Console(
        file=output, force_terminal=colour, color_system="standard" if colour else None
    )
    console.print(Text("\n").join(lines), soft_wrap=True)
    return output.getvalue().rstrip("\n")


def _note(note: Note, width: int) -> Iterator[Text]:
    for text, indent in [(note.text, ""), *((detail, "  - ") for detail in note.details)]:
        for line in textwrap.wrap(
            one_line(text),
            width,
            initial_indent=indent,
            subsequent_indent=" " * (len(indent) or 2),
            break_long_words=False,
            break_on_hyphens=False,
        ):
            yield Text(line, "" if indent else _STYLES[note.tone])


def _table(table: Table, width: int) -> Iterator[Text]:
    """Columns that don't fit go into a further table, so that no figure is cut or folded."""
    caption = f"  {one_line(table.caption)}" if table.caption else ""
    yield Text.assemble((one_line(table.title), "bold"), (caption, "dim"))
    rows = [[Text(one_line(name), "bold") for name in table.header]]
    rows += [[_cell(cell) for cell in row] for row in table.rows]
    sizes = [max(cell_len(cell.plain) for cell in column) for column in zip(*rows, strict=True)]
    pages = [[0]]
    for column in range(1, len(sizes)):
        needed = sum(sizes[shown] + _GAP for shown in pages[-1]) + sizes[column]
        if needed > width and len(pages[-1]) > 1:
            pages.append([0])
        pages[-1].append(column)
    for page in pages:
        for row in rows:
            line = Text()
            for column in page:
                line += row[column] + " " * (sizes[column] + _GAP - row[column].cell_len)
            line.rstrip()
            yield line
        yield Text()


def _cell(cell: TableCell) -> Text:
    aside = f" {one_line(cell.aside)}" if cell.aside else ""
    return Text.assemble((one_line(cell.text), _STYLES[cell.tone]), (aside, "dim"))
