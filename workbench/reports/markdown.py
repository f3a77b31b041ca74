"""A report as GitHub's Markdown, for a pull request. Charts are left to the tables, which have bars."""

import re
from collections.abc import Iterable

from workbench.reports.content import (
    MARK,
    Badge,
    Block,
    Cell,
    Chart,
    Code,
    Document,
    Heading,
    Points,
    Share,
    Table,
    Tiles,
)
from workbench.shared.safe_text import visible

__all__ = ["as_markdown"]

_BAR_LENGTH = 10
_MARKUP = re.compile(r"[\\`*\[\]<>&~|#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=]")
# Backslashes do not stop a forge from making mentions, links, emoji and formulas of these; code does.
_LIVE_WORD = re.compile(r"(?i)@|#\d|\bGH-\d|://|\bwww\.|:[\w+-]+:|\$(?!\d[\d,.]*[.,;:)]*$)")


def as_markdown(document: Document) -> str:
    parts = [MARK, f"# {_text(document.title)}", _text(document.subtitle)]
    for section in document.sections:
        parts += [f"## {_text(section.title)}", *filter(None, map(_block, section.blocks))]
    return "\n\n".join(parts) + "\n"


def _text(text: str) -> str:
    pieces = re.split(r"( +)", visible(text).strip(" "))
    written = "".join(_code(piece) if _LIVE_WORD.search(piece) else _escaped(piece) for piece in pieces)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", written)


def _escaped(word: str) -> str:
    return _MARKUP.sub(lambda found: "&#124;" if found[0] == "|" else f"\\{found[0]}", word)


def _code(text: str) -> str:
    """Write a code span. Parsers disagree on a bar in one inside a table, so such text is written as entities."""
    if re.search(r"[|`]|^ | $", text):
        return "<code>" + re.sub(r"[!-/:-@\[-`{-~]", lambda found: f"&#{ord(found[0])};", text) + "</code>"
    return text and f"`{text}`"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"### {_text(text)}"
        case Points(items, to_tick):
            return "\n".join(f"- {'[ ] ' if to_tick else ''}{_text(item)}" for item in items)
        case Tiles(tiles):
            return "\n".join(
                f"- {_text(tile.label)}: **{_text(tile.value)}**" + (f" ({_text(tile.detail)})" if tile.detail else "")
                for tile in tiles
            )
        case Chart():
            return ""
        case Table():
            return _table(block)
    return _text(block)


def _table(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = ("--:" if place >= table.figures_from else "---" for place in range(len(table.header)))
    lines = [line(map(_text, table.header)), line(rule), *(line(map(_cell, row)) for row in table.rows)]
    return "\n".join(lines) if table.rows else _text(table.empty)


def _cell(cell: Cell) -> str:
    match cell:
        case Code(text):
            return _code(visible(text))
        case Badge(text, tone):
            return f"**{_text(text)}**" if tone else _text(text)
        case Share(part):
            return "█" * round(part * _BAR_LENGTH) if 0 <= part <= 1 else ""
    return _text(cell)
