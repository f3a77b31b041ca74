"""Where things are in a file's text; shared by the JSONC and TOML scanners."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from workbench.files.keys import MAX_DEPTH, KeyPath

__all__ = ["BOM", "ParseError", "Span", "line_at", "line_start", "newline_of", "spliced"]

BOM = "\ufeff"


@dataclass(slots=True)
class Span:
    """One value. `anchor` is where its key starts, or the value itself if it has none."""

    path: KeyPath
    anchor: int
    start: int
    end: int
    children: list["Span"] = field(default_factory=list)
    comma: int | None = None


class ParseError(ValueError):
    """Text that is not valid in its syntax. The message never quotes a value."""

    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(f"{cause} at line {line}, column {column}")
        self.line = line

    @classmethod
    def at(cls, cause: str, text: str, offset: int) -> "ParseError":
        return cls(cause, line_at(text, offset), offset - line_start(text, offset) + 1)

    @classmethod
    def too_deep(cls, text: str, offset: int) -> "ParseError":
        return cls.at(f"nested more than {MAX_DEPTH} levels deep", text, offset)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def spliced(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Replace some sorted, separate stretches of a text, each given as its start, its end and its new text."""
    pieces, position = [], 0
    for start, end, new in replacements:
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
