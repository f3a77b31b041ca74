"""What a report says, apart from how it is written. All text here is plain; each format escapes it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

__all__ = [
    "MARK", "Badge", "Block", "Cell", "Chart", "Code", "Document", "Heading", "Points", "Section", "Share", "Table",
    "Tile", "Tiles", "Tone",
]  # fmt: skip

MARK = "<!-- Agent Workbench report -->"
"""On a report's first line, so that only a report is ever replaced by one."""

Tone = Literal["", "error", "warning", "success"]


class Code(Struct, frozen=True):
    """A key, value or path."""

    text: str


class Badge(Struct, frozen=True):
    """A state, in a word or two."""

    text: str
    tone: Tone = ""


class Share(Struct, frozen=True):
    """A bar, from 0 to 1."""

    part: float


Cell = str | Code | Badge | Share


class Table(Struct, frozen=True):
    """Rows under a header. Columns from `figures_from` on align as numbers. Without rows, only `empty` is said."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    empty: str = "None."
    figures_from: int = 99


class Tile(Struct, frozen=True):
    """A headline figure."""

    label: str
    value: str
    detail: str = ""
    tone: Tone = ""


class Tiles(Struct, frozen=True):
    """Headline figures, side by side."""

    tiles: list[Tile]


class Chart(Struct, frozen=True):
    """Stacked columns of dollars, with an amount for each label in each series."""

    title: str
    labels: list[str]
    series: list[tuple[str, list[float]]]


class Heading(Struct, frozen=True):
    """A heading within a section."""

    text: str


class Points(Struct, frozen=True):
    """A list, or things to tick off."""

    items: list[str]
    to_tick: bool = False


Block = str | Heading | Points | Table | Tiles | Chart


class Section(Struct, frozen=True):
    """A titled part."""

    title: str
    blocks: Sequence[Block]


class Document(Struct, frozen=True):
    """A whole report."""

    title: str
    subtitle: str
    sections: list[Section]
