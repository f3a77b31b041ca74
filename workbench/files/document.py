"""A file's text seen as data, and pure text-to-text edits of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import PurePath
from typing import Any

from msgspec import UNSET

from workbench.errors import FileError
from workbench.files import jsonc, jsonc_edit, toml_edit
from workbench.files.keys import MAX_DEPTH, KeyPath, Step, depth_of, digest, format_key, lookup, same, with_value
from workbench.files.outline import Outline, Syntax, outline_of
from workbench.files.spans import ParseError, Span
from workbench.files.toml_edit import is_tabular

__all__ = ["Document", "Syntax", "syntax_of"]

# Each step of a JSON edit reads the whole text again, so past both of these the value is written anew in one.
_FEW_STEPS, _MOST_CHARACTERS_READ = 20, 1_000_000
_SYNTAX_BY_SUFFIX: dict[str, Syntax] = {".json": "json", ".jsonc": "json", ".toml": "toml"}


def syntax_of(file: PurePath) -> Syntax:
    return _SYNTAX_BY_SUFFIX.get(file.suffix.lower(), "text")


@dataclass(frozen=True)
class Document:
    """Text in a known syntax. `name` is what errors call it."""

    name: str
    text: str
    syntax: Syntax

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.name, self.syntax, self.text)

    @cached_property
    def data(self) -> dict[str, Any]:
        if self.syntax == "text":
            return {}
        try:
            data = self._outline.data()
        except ParseError as error:
            raise FileError(self.name, f"is not valid {self.syntax.upper()}: {error}", error.line) from None
        if not isinstance(data, dict):
            raise FileError(self.name, "does not hold an object, in braces", 1)
        return data

    @property
    def spans(self) -> list[Span]:
        return [] if self.syntax == "text" else self._outline.spans

    def spans_near(self, stretches: list[tuple[int, int]]) -> list[Span]:
        """Like `spans`, but members of objects that touch none of these sorted, separate stretches may be left out."""
        return self._outline.spans_near(stretches) if self.syntax == "json" else self.spans

    @property
    def quirks(self) -> dict[jsonc.Quirk, int]:
        """The first line of each departure from strict JSON, in a text that parses."""
        return self._outline.quirks if self.syntax == "json" else {}

    def line_of(self, path: KeyPath) -> int | None:
        """The line of a key, or of the nearest key above it that the text has."""
        return None if self.syntax == "text" else self._outline.line_of(path)

    def with_value(self, path: KeyPath, value: Any) -> "Document":
        """The text with `value` at `path`, or with the key removed for UNSET. Other bytes stay."""
        self._check_fits(path, value)
        steps = [*_steps(path, lookup(self.data, path), value)]
        if self.syntax == "toml":
            text = toml_edit.edit(self.text, steps)
        else:
            is_long = len(steps) > _FEW_STEPS and len(steps) * len(self.text) > _MOST_CHARACTERS_READ
            is_rewritten = is_long and jsonc.Quirk.COMMENT not in self.quirks
            text = jsonc_edit.edit(self.text, [Step(path, value)] if is_rewritten else steps)
        edited = Document(self.name, text, self.syntax)
        # A last line of defence: never hand back text that means something other than was asked for.
        expected, found = with_value(self.data, path, value), edited.data
        if self.syntax == "toml":
            expected, found = _without_empty_tables(expected), _without_empty_tables(found)
        if not same(expected, found):
            raise FileError(self.name, f"{format_key(path)} cannot be changed without disturbing other values")
        return edited

    def _check_fits(self, path: KeyPath, value: Any) -> None:
        if len(path) + depth_of(value) >= MAX_DEPTH:
            raise FileError(self.name, f"would be nested more than {MAX_DEPTH} levels deep")
        for length in range(1, len(path)):
            holder = lookup(self.data, path[:length])
            if value is not UNSET and holder not in (UNSET, None) and not isinstance(holder, dict):
                cause = f"{format_key(path[:length])} is not an object, so it has no {path[length]}; set it whole"
                raise FileError(self.name, cause, self.line_of(path))
        if self.syntax == "toml" and _holds_null(value):
            raise FileError(self.name, f"TOML has no null; unset {format_key(path)} instead")


def _steps(path: KeyPath, old: Any, new: Any) -> Iterator[Step]:
    """The smallest puts, inserts and removals that turn `old` into `new`."""
    if same(old, new):
        return
    if new is UNSET:
        yield Step(path)
    elif isinstance(old, dict) and isinstance(new, dict):
        # Additions first, so that a table is never emptied out of existence on the way.
        for name in new | old:
            yield from _steps((*path, name), old.get(name, UNSET), new.get(name, UNSET))
    elif isinstance(old, list) and isinstance(new, list) and old and is_tabular(old) == is_tabular(new):
        # TOML spells a list of tables differently, so a list that gains or loses that shape is rewritten whole.
        yield from _list_steps(path, old, new)
    else:
        yield Step(path, new)


def _list_steps(path: KeyPath, old: list[Any], new: list[Any]) -> Iterator[Step]:
    matcher = SequenceMatcher(None, [*map(digest, old)], [*map(digest, new)], autojunk=False)
    for tag, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if tag == "equal":
            continue
        paired = min(end - start, new_end - new_start)
        for offset in range(paired):
            yield from _steps((*path, start + offset), old[start + offset], new[new_start + offset])
        for offset in range(paired, new_end - new_start):
            yield Step(path, new[new_start + offset], start + offset)
        for index in reversed(range(start + paired, end)):
            yield Step((*path, index))


def _holds_null(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_null, items))


def _without_empty_tables(value: Any) -> Any:
    """Drop the empty tables, since a TOML table that exists only through its keys goes with the last of them."""
    if isinstance(value, list):
        return [_without_empty_tables(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {name: _without_empty_tables(member) for name, member in value.items()}
    return {name: member for name, member in kept.items() if member != {}}
