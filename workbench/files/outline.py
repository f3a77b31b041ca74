"""What parsing finds in one text, kept so that an unchanged file is parsed only once."""

import bisect
import gc
import marshal
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from operator import itemgetter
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
    """A text's data, quirks and spans, each worked out when it is first asked for."""

    def __init__(self, syntax: Syntax, text: str) -> None:
        self._syntax, self._text = syntax, text
        self._unshared: list[Any] = []
        self._last_near: tuple[list[tuple[int, int]], list[Span]] = [], []

    @cached_property
    def _parsed(self) -> tuple[bytes, list[tuple[jsonc.Quirk, int, int]]]:
        data, quirks = (toml.parse(self._text), []) if self._syntax == "toml" else jsonc.read(self._text)
        frozen = marshal.dumps(data)
        self._unshared = [data]
        return frozen, quirks

    def data(self) -> Any:
        """Give a new copy of the data, so that no reader can change what the next one sees. Raises ParseError."""
        with _collector_paused():
            frozen = self._parsed[0]
            try:
                return self._unshared.pop()
            except IndexError:
                return marshal.loads(frozen)  # noqa: S302 - our own bytes

    @cached_property
    def quirks(self) -> dict[jsonc.Quirk, int]:
        return {quirk: self._line_at(start) for quirk, start, _ in reversed(self._parsed[1])}

    @cached_property
    def spans(self) -> list[Span]:
        return toml.scan(self._text) if self._syntax == "toml" else jsonc.scan(self._text)

    def spans_near(self, stretches: list[tuple[int, int]]) -> list[Span]:
        """Scan JSON around some stretches. A save's diff, notes and record share one scan."""
        scanned, spans = self._last_near
        if not all(_reaching(scanned, end)[0] <= start for start, end in stretches):
            with _collector_paused():
                spans = jsonc.scan(self._text, lambda span: _reaching(stretches, span.start)[0] <= span.end, leaps=True)
            self._last_near = stretches, spans
        return spans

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


def _reaching(stretches: list[tuple[int, int]], offset: int) -> tuple[float, float]:
    """Find the first of some sorted stretches that does not end before an offset."""
    index = bisect.bisect_left(stretches, offset, key=itemgetter(1))
    return stretches[index] if index < len(stretches) else (math.inf, math.inf)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the search for cycles: parsed data has none, and it takes most of the time that a large file needs."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def outline_of(name: str, syntax: Syntax, text: str) -> Outline:
    """Look an outline up by its text, so it is never stale. A file's new versions push out only its own old ones."""
    return _versions(name, syntax)(text)


@lru_cache(maxsize=_FILES_KEPT)
def _versions(_name: str, syntax: Syntax) -> Callable[[str], Outline]:
    return lru_cache(maxsize=_VERSIONS_KEPT)(partial(Outline, syntax))
