"""Print the changed lines of a file with their secrets hidden. The rest of the file is not searched."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter

from workbench.files.document import Document
from workbench.files.line_changes import Opcode
from workbench.files.masking import MASK, document_secrets

__all__ = ["CHANGED", "masked_hunks"]

CHANGED = f"{MASK}(changed)"


def masked_hunks(before: Document | None, after: Document | None, groups: list[list[Opcode]]) -> Iterator[str]:
    """The lines of a unified diff below its header. A secret that took another's place is marked."""
    old_lines = [(group[0][1], group[-1][2]) for group in groups]
    new_lines = [(group[0][3], group[-1][4]) for group in groups]
    old, new = _Side(before, old_lines), _Side(after, new_lines)
    for group, old_range, new_range in zip(groups, old_lines, new_lines, strict=True):
        yield f"@@ -{_range(*old_range)} +{_range(*new_range)} @@"
        for tag, start, end, added_start, added_end in group:
            yield from old.lines(" " if tag == "equal" else "-", start, end, set())
            if tag != "equal":
                removed, added = old.secrets(start, end), new.secrets(added_start, added_end)
                yield from new.lines("+", added_start, added_end, added - removed if removed - added else set())


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


class _Side:
    """One of the two texts, with the secrets of the lines that are printed."""

    def __init__(self, document: Document | None, printed: list[tuple[int, int]]) -> None:
        self._text = document.text if document else ""
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]
        stretches = [(self._offsets[start], self._offsets[end] - 1) for start, end in printed if start < end]
        self._secrets = document_secrets(document, within=stretches) if document else []

    def secrets(self, start: int, end: int) -> set[str]:
        return {self._text[first:last] for number in range(start, end) for first, last in self._on_line(number)}

    def lines(self, sign: str, start: int, end: int, changed: set[str]) -> Iterator[str]:
        for number in range(start, end):
            pieces, position = [sign], self._offsets[number]
            for first, last in self._on_line(number):
                pieces += [self._text[position:first], CHANGED if self._text[first:last] in changed else MASK]
                position = last
            yield "".join([*pieces, self._text[position : self._offsets[number + 1] - 1]]).rstrip("\r")

    def _on_line(self, number: int) -> list[tuple[int, int]]:
        """The part of each secret that lies on one line."""
        start, end = self._offsets[number], self._offsets[number + 1] - 1
        lowest = bisect_right(self._secrets, start, key=itemgetter(1))
        touching = self._secrets[lowest : bisect_left(self._secrets, end, key=itemgetter(0))]
        return [(max(first, start), min(last, end)) for first, last in touching if start < end]
