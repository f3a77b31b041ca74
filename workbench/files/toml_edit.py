"""Edit TOML text through tomlrt, keeping the comments and traits that it would drop."""

import re
from functools import reduce
from typing import Any

from msgspec import UNSET

from workbench.files import toml
from workbench.files.keys import KeyPath, Step, lookup, nest
from workbench.files.spans import BOM, Span, line_start, spliced

__all__ = ["edit", "is_tabular"]

_FILE_HEADER = re.compile(r"(?:#[^\n]*\n)+")
_LINE_REST = re.compile(r"[ \t]*(?:(?P<comment>#[^\r\n]*)|\r?\n|\Z)")


def edit(text: str, steps: list[Step]) -> str:
    """Carry out steps, without reading the text again for each."""
    pairs = _own_line_pairs(text) if any(step.value is UNSET for step in steps) else {}
    cut = {step.path for step in steps if step.value is UNSET and step.path in pairs}
    # An index may mean another item once a step is done, so with keys to cut inside a list each step goes alone.
    if len(steps) > 1 and any(map(_is_in_list, cut)):
        return reduce(lambda so_far, step: edit(so_far, [step]), steps, text)
    if others := [step for step in steps if step.path not in cut]:
        text = _through_tomlrt(text, others)
        pairs = _own_line_pairs(text) if cut else {}
    return _without_lines(text, [span for path, span in pairs.items() if path in cut])


def _is_in_list(path: KeyPath) -> bool:
    return any(isinstance(part, int) for part in path)


def _own_line_pairs(text: str) -> dict[KeyPath, Span]:
    """The keys that stand on a line of their own. These are cut by hand: tomlrt would take the comment above too."""
    spans = toml.scan(text)
    inline = {id(child) for span in spans for child in span.children}
    return {
        span.path: span
        for span in spans
        if span.anchor < span.start and id(span) not in inline and _LINE_REST.match(text, span.end)
    }


def _without_lines(text: str, pairs: list[Span]) -> str:
    cuts, first_line = [], len(BOM) if text.startswith(BOM) else 0
    for span in pairs:
        rest = _LINE_REST.match(text, span.end)
        if rest and rest["comment"]:
            cuts.append((span.anchor, rest.start("comment"), ""))
        else:
            cuts.append((line_start(text, span.anchor) or first_line, rest.end() if rest else span.end, ""))
    return _with_ending_of(text, spliced(text, cuts)) if pairs else text


def _through_tomlrt(text: str, steps: list[Step]) -> str:
    """Have tomlrt carry out steps. A table that is removed takes the comment above it along."""
    import tomlrt

    body = text.removeprefix(BOM)
    document = tomlrt.loads(body)
    for path, value, index in steps:
        if value is UNSET:
            del lookup(document, path[:-1])[path[-1]]
        elif index is None:
            _put(document, path, value)
        else:
            lookup(document, path).insert(index, value)
    edited = tomlrt.dumps(document)
    # tomlrt ties the file's opening comment to the first key, and moves or drops it with that key.
    if (header := _FILE_HEADER.match(body)) and header[0].rstrip() not in edited:
        edited = header[0] + edited
    return _with_ending_of(text, text.removesuffix(body) + edited)


def _put(document: Any, path: KeyPath, value: Any) -> None:
    """Replace the value at `path`, or add it with any tables missing on the way."""
    parent, depth = document, 0
    while depth < len(path) - 1 and isinstance(child := lookup(parent, path[depth : depth + 1]), dict | list):
        parent, depth = child, depth + 1
    inline = isinstance(parent, list) or (depth > 0 and parent.is_inline)
    nested = nest(path[depth + 1 :], value)
    if inline or not is_tabular(nested):
        parent[path[depth]] = nested
    else:
        _install(parent, path[depth : depth + 1], nested)


def is_tabular(value: Any) -> bool:
    """Say whether TOML writes a value as a table, or as a list of tables."""
    return isinstance(value, dict) or (
        isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
    )


def _install(table: Any, path: KeyPath, value: Any) -> None:
    """Write objects as `[sections]`, as people do, with no header for one that only holds others."""
    import tomlrt

    if isinstance(value, list):
        table.install(path, tomlrt.AoT(value))
        return
    plain = {name: member for name, member in value.items() if not is_tabular(member)}
    if plain or not value or (len(path) == 1 and path[0] in table):
        table.install(path, tomlrt.Table.section(plain))
    for name, member in value.items():
        if name not in plain:
            _install(table, (*path, name), member)


def _with_ending_of(original: str, edited: str) -> str:
    if original.strip(BOM) and not original.endswith("\n"):
        return edited.removesuffix("\n").removesuffix("\r")
    return edited
