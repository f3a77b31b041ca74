"""What an adapter tells about its agent's keyboard shortcuts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from workbench.agents.facets import Facet
from workbench.agents.layers import Stack
from workbench.errors import FileError
from workbench.files import jsonc
from workbench.files.document import Document
from workbench.files.keys import KeyPath, format_key
from workbench.files.spans import ParseError
from workbench.home import Home

__all__ = ["KeyEntry", "KeyFile", "Keymap", "listed", "load_defaults"]

Shape = TypeVar("Shape", list[Any], dict[str, Any], str)
_SHAPES = {list: "a list", dict: "an object", str: "text"}


@dataclass(frozen=True)
class KeyEntry:
    """One statement in a keymap. Without a file, it is a default."""

    action: str
    keys: str
    """The shortcut as written; empty to leave the action without keys."""
    context: str = ""
    """Where it applies. An empty one meets every other."""
    group: str = ""
    file: str | None = None
    line: int | None = None
    unbinds: bool = False
    """Whether it takes these keys from this action, or from any action if none is named."""
    replaces: bool = False
    """Whether it takes all earlier keys from this action."""


@dataclass(frozen=True)
class KeyFile:
    """A keybindings file, whose root may be a list."""

    document: Document
    data: Any
    is_blank: bool

    @classmethod
    def parse(cls, document: Document, rejected: frozenset[jsonc.Quirk]) -> "KeyFile":
        try:
            data = jsonc.parse(document.text)
        except ParseError as error:
            raise FileError(document.name, f"is not valid JSON: {error}", error.line) from None
        for quirk, line in document.quirks.items():
            if quirk in rejected:
                raise FileError(document.name, f"has {quirk} at line {line}, which its agent cannot read", line)
        is_blank = not {jsonc.Quirk.EMPTY, jsonc.Quirk.BLANK}.isdisjoint(document.quirks)
        return cls(document, data, is_blank)

    def expect(self, value: Any, shape: type[Shape], path: KeyPath) -> Shape:
        if not isinstance(value, shape):
            line = self.document.line_of(path) or 1
            cause = f"needs {_SHAPES[shape]} for {format_key(path) or 'its content'}, at line {line}"
            raise FileError(self.document.name, cause, line)
        return value

    def entry(self, path: KeyPath, action: str, keys: str, context: str = "", **traits: Any) -> KeyEntry:
        return KeyEntry(action, keys, context, file=self.document.name, line=self.document.line_of(path), **traits)


class Keymap(Facet):
    """An agent's default shortcuts, and how its files change them."""

    module = "keymap"
    about: ClassVar[str]
    """Where the defaults come from, or that they are not known."""
    rejected_quirks: ClassVar[frozenset[jsonc.Quirk]] = frozenset({jsonc.Quirk.PLACEHOLDER})
    meta: ClassVar[str] = "cmd"
    """The modifier that `meta` stands for."""
    last_wins: ClassVar[bool] = False
    """Whether keys bound again in one context lose their earlier action."""

    def files(self, home: Home) -> list[Path]:  # noqa: ARG002
        """Files that hold only keybindings, weakest first. The first is the user's own."""
        return []

    def defaults(self) -> Iterable[KeyEntry]:
        return ()

    def read(self, file: KeyFile) -> Iterable[KeyEntry]:  # noqa: ARG002
        """Give the entries of a keybindings file. A shape that the agent does not take raises FileError."""
        return ()

    def in_settings(self, stack: Stack) -> Iterable[KeyEntry]:  # noqa: ARG002
        return ()

    def expand(self, entries: list[KeyEntry]) -> list[KeyEntry]:
        """Fill in what depends on other entries."""
        return entries


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@cache
def load_defaults(module_file: str) -> dict[str, Any]:
    """The `keymap.json` beside an adapter's module."""
    defaults: dict[str, Any] = json.loads(Path(module_file).with_suffix(".json").read_bytes())
    return defaults
