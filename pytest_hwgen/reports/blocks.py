"""A document as plain text in tables and notes, which the terminal, Markdown and HTML each show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Controls, line separators, marks that turn the direction of text, and lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


@dataclass(frozen=True)
class TableCell:
    text: str
    aside: str = ""
    """Shown dimmed after the text, such as a confidence interval."""
    tone: str = ""
    """`good`, `bad` or `quiet`."""
    bar: tuple[float, float, float] | None = None
    """Low, value and high, from 0 to 1, for a format that can draw."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    caption: str = ""


@dataclass(frozen=True)
class Note:
    text: str
    details: Sequence[str] = ()
    tone: str = ""


Element = Table | Note


def plain(text: str) -> str:
    """The text with its control characters escaped. Newlines and tabs are kept."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(plain(text).split())
