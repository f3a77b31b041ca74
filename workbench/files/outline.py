"""What parsing finds in one text, kept so that an unchanged file is parsed only once."""

import bisect
import marshal
import re
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any, Literal

from workbench.files import jsonc, toml
from workbench.files.keys import KeyPath
from workbench.files.spans import Span

__all__ = ["Outline", "Syntax", "outline_of"]

Syntax = Literal["json", "toml", "text"]
_FILES_KEPT = 4096
# As it is, and as a review would leave it.
_VERSIONS_KEPT = 2


class Outline:
    """Each part is worked out when it is first asked for."""

    def __init__(self, syntax: Syntax, text: str) -> None:
        self._syntax, self._text = syntax, text

    @cached_property
    def _parsed(self) -> tuple[bytes, list[tuple[jsonc.Quirk, int, int]]]:
        data, quirks = (toml.parse(self._text), []) if self._syntax == "toml" else jsonc.read(self._text)
        return marshal.dumps(data), quirks

    def data(self) -> Any:
        """A new copy, so that no reader can change what the next one sees. Raises ParseError."""
        return marshal.loads(self._parsed[0])  # noqa: S302 - our own bytes

    @cached_property
    def quirks(self) -> dict[jsonc.Quirk, int]:
        return {quirk: self._line_at(start) for quirk, start, _ in reversed(self._parsed[1])}

    @cached_property
    def spans(self) -> list[Span]:
        return toml.scan(self._text) if self._syntax == "toml" else jsonc.scan(self._text)

    def line_of(self, path: KeyPath) -> int | None:
        for length in range(len(path), 0, -1):
            if (anchor := self._anchors.get(path[:length])) is not None:
                return self._line_at(anchor)
        return None

    @cached_property
    def _anchors(self) -> dict[KeyPath, int]:
        anchors = {span.path: span.anchor for span in self.spans}
        for span in self.spans if self._syntax == "toml" else ():
            for length in range(1, len(span.path)):
                anchors.setdefault(span.path[:length], span.anchor)
        return anchors

    @cached_property
    def _newlines(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self._text)]

    def _line_at(self, offset: int) -> int:
        return bisect.bisect_left(self._newlines, offset) + 1


def outline_of(name: str, syntax: Syntax, text: str) -> Outline:
    """Found by the text itself, so it is never stale. A file that keeps changing pushes out only its own versions."""
    return _versions(name, syntax)(text)


@lru_cache(maxsize=_FILES_KEPT)
def _versions(_name: str, syntax: Syntax) -> Callable[[str], Outline]:
    return lru_cache(maxsize=_VERSIONS_KEPT)(partial(Outline, syntax))
