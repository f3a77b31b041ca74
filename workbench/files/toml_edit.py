"""Edit TOML text through tomlrt, keeping the comments and traits that it would drop."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from workbench.files import toml
from workbench.files.keys import KeyPath, lookup, nest
from workbench.files.spans import BOM, line_start

__all__ = ["insert", "put", "remove"]

_FILE_HEADER = re.compile(r"(?:#[^\n]*\n)+")
_LINE_REST = re.compile(r"[ \t]*(?:(?P<comment>#[^\r\n]*)|\r?\n|\Z)")


@dataclass
class _Edit:
    document: Any
    text: str = ""


@contextmanager
def _editing(text: str) -> Iterator[_Edit]:
    import tomlrt

    body = text.removeprefix(BOM)
    edit = _Edit(tomlrt.loads(body))
    yield edit
    edited = tomlrt.dumps(edit.document)
    # tomlrt ties the file's opening comment to the first key, and moves or drops it with that key.
    if (header := _FILE_HEADER.match(body)) and header[0].rstrip() not in edited:
        edited = header[0] + edited
    edit.text = _with_ending_of(text, text.removesuffix(body) + edited)


def put(text: str, path: KeyPath, value: Any) -> str:
    """Replace the value at `path`, or add it with any tables missing on the way."""
    with _editing(text) as edit:
        parent, depth = edit.document, 0
        while depth < len(path) - 1 and isinstance(child := lookup(parent, path[depth : depth + 1]), dict | list):
            parent, depth = child, depth + 1
        inline = isinstance(parent, list) or (depth > 0 and parent.is_inline)
        nested = nest(path[depth + 1 :], value)
        if inline or not _is_tabular(nested):
            parent[path[depth]] = nested
        else:
            _install(parent, path[depth : depth + 1], nested)
    return edit.text


def insert(text: str, path: KeyPath, index: int, value: Any) -> str:
    """Add an item to the list at `path`."""
    with _editing(text) as edit:
        lookup(edit.document, path).insert(index, value)
    return edit.text


def remove(text: str, path: KeyPath) -> str:
    """Remove a key, table or list item. A table takes the comment above it along; a key does not."""
    spans = toml.scan(text)
    inline = {id(child) for span in spans for child in span.children}
    for span in spans:
        is_own_line = span.path == path and span.anchor < span.start and id(span) not in inline
        if is_own_line and (rest := _LINE_REST.match(text, span.end)):
            if rest["comment"]:
                return text[: span.anchor] + text[rest.start("comment") :]
            start = line_start(text, span.anchor) or text.startswith(BOM)
            return _with_ending_of(text, text[:start] + text[rest.end() :])
    with _editing(text) as edit:
        del lookup(edit.document, path[:-1])[path[-1]]
    return edit.text


def _is_tabular(value: Any) -> bool:
    return isinstance(value, dict) or (
        isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
    )


def _install(table: Any, path: KeyPath, value: Any) -> None:
    """Write objects as `[sections]`, as people do, with no header for one that only holds others."""
    import tomlrt

    if isinstance(value, list):
        table.install(path, tomlrt.AoT(value))
        return
    plain = {name: each for name, each in value.items() if not _is_tabular(each)}
    if plain or not value or (len(path) == 1 and path[0] in table):
        table.install(path, tomlrt.Table.section(plain))
    for name, each in value.items():
        if name not in plain:
            _install(table, (*path, name), each)


def _with_ending_of(original: str, edited: str) -> str:
    if original.strip(BOM) and not original.endswith("\n"):
        return edited.removesuffix("\n").removesuffix("\r")
    return edited
