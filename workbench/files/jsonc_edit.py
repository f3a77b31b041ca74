"""Splice JSON and JSONC text, following the layout that the file already has."""

import json
import re
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from workbench.files import jsonc
from workbench.files.keys import KeyPath, Step, nest
from workbench.files.spans import BOM, Span, line_start, newline_of

__all__ = ["edit", "insert", "make_strict", "put", "remove"]

_REST_OF_LINE = re.compile(rf"(?:[ \t]*+(?:{jsonc.COMMENT}))*+(?:[ \t]*+(?=\r?\n))?")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*\r?\n")
_SPACES = re.compile(r"[ \t]*")


@dataclass(frozen=True)
class _Layout:
    text: str
    root: Span

    @classmethod
    def along(cls, text: str, path: KeyPath) -> "_Layout":
        """The layout of a text, in detail only on the way to `path`."""
        return cls(text, jsonc.scan(text, lambda span: span.path == path[: len(span.path)])[0])

    def deepest(self, path: KeyPath) -> Span:
        """The last span on the way to `path`. Of duplicate keys, the last is the one in effect."""
        span = self.root
        for part in path:
            child = next((member for member in reversed(span.children) if member.path[-1] == part), None)
            if child is None:
                break
            span = child
        return span

    def starts_line(self, offset: int) -> bool:
        return not self.text[line_start(self.text, offset) : offset].strip(f" \t{BOM}")

    def indent_at(self, offset: int) -> str:
        start = line_start(self.text, offset)
        return self.text[start : _end_of(_SPACES, self.text, start)]

    def is_multiline(self, container: Span) -> bool:
        if container.children:
            return any(self.starts_line(child.anchor) for child in container.children)
        return container is self.root or self.is_multiline(self.deepest(container.path[:-1]))

    @property
    def step(self) -> str:
        anchors = (child.anchor for child in self.root.children)
        return next((self.indent_at(anchor) for anchor in anchors if self.starts_line(anchor)), "  ")

    @property
    def colon(self) -> str:
        first = next(iter(self.root.children), None)
        found = first and re.search(r" ?: ?\Z", self.text[first.anchor : first.start])
        return found[0] if found else ": "

    @property
    def comma(self) -> str:
        return ", " if self.colon.endswith(" ") else ","

    def render(self, value: Any, indent: str | None) -> str:
        """Write a value in the file's style, on one line if `indent` is None."""
        if indent is None:
            return json.dumps(value, ensure_ascii=False, separators=(self.comma, self.colon))
        text = json.dumps(value, ensure_ascii=False, indent=self.step, separators=(",", self.colon))
        return text.replace("\n", newline_of(self.text) + indent)


def edit(text: str, steps: list[Step]) -> str:
    for step in steps:
        if step.value is UNSET:
            text = remove(text, step.path)
        elif step.position is None:
            text = put(text, step.path, step.value)
        else:
            text = insert(text, step.path, step.position, step.value)
    return text


def put(text: str, path: KeyPath, value: Any) -> str:
    """Replace the value at `path`, or add it with any objects missing on the way."""
    if jsonc.is_blank(text):
        newline = newline_of(text)
        text += (newline if text.strip(BOM) and not text.endswith("\n") else "") + "{}" + newline
    layout = _Layout.along(text, path)
    span = layout.deepest(path)
    missing = path[len(span.path) :]
    if missing and text[span.start] == "{":
        return _add(layout, span, len(span.children), str(missing[0]), nest(missing[1:], value))
    indent = layout.indent_at(span.anchor) if layout.starts_line(span.anchor) else None
    return text[: span.start] + layout.render(nest(missing, value), indent) + text[span.end :]


def insert(text: str, path: KeyPath, index: int, value: Any) -> str:
    """Add an item to the list at `path`."""
    layout = _Layout.along(text, path)
    return _add(layout, layout.deepest(path), index, None, value)


def remove(text: str, path: KeyPath) -> str:
    """Remove a key, with any duplicates of it, or a list item. Comments around it stay."""
    while (span := (layout := _Layout.along(text, path)).deepest(path)).path == path:
        text = _cut(layout, layout.deepest(path[:-1]), span)
        if isinstance(path[-1], int):
            break
    return text


def make_strict(text: str, unwanted: jsonc.Quirk) -> str:
    """Take one kind of departure from strict JSON out of the text."""
    for quirk, start, end in reversed(jsonc.quirk_ranges(text)):
        if quirk is not unwanted:
            continue
        if quirk in {jsonc.Quirk.EMPTY, jsonc.Quirk.BLANK}:
            text += ("\n" if text.strip(BOM) else "") + "{}\n"
        elif quirk is jsonc.Quirk.COMMENT:
            before = text[:start].rstrip(" \t")
            rest = _BLANK_TO_LINE_END.match(text, end) if before[-1:] in {"", "\n", BOM} else None
            text = before + text[rest.end() if rest else end :]
        else:
            text = text[:start] + text[end:]
    return text


def _add(layout: _Layout, container: Span, index: int, name: str | None, value: Any) -> str:
    text, siblings = layout.text, container.children
    previous = siblings[index - 1] if index else None
    label = "" if name is None else json.dumps(name, ensure_ascii=False) + layout.colon
    if not layout.is_multiline(container):
        member = label + layout.render(value, None)
        if previous:
            return text[: previous.end] + layout.comma + member + text[previous.end :]
        at = siblings[0].anchor if siblings else container.start + 1
        return text[:at] + member + (layout.comma if siblings else "") + text[at:]

    newline, outer = newline_of(text), layout.indent_at(container.anchor)
    own_lines = [child.anchor for child in siblings if layout.starts_line(child.anchor)]
    indent = layout.indent_at(own_lines[-1]) if own_lines else outer + layout.step
    member = newline + indent + label + layout.render(value, indent)
    if not siblings:
        inside = text[container.start + 1 : container.end - 1]
        at = container.start + 1 + len(inside.rstrip())
        closing = "" if "\n" in text[at : container.end] else newline + outer
        return text[:at] + member + closing + text[at:]
    if previous and previous.comma is None:
        at = _end_of(_REST_OF_LINE, text, previous.end)
        return text[: previous.end] + "," + text[previous.end : at] + member + text[at:]
    at = _end_of(_REST_OF_LINE, text, (previous.comma if previous and previous.comma else container.start) + 1)
    return text[:at] + member + "," + text[at:]


def _cut(layout: _Layout, container: Span, span: Span) -> str:
    text, start = layout.text, span.anchor
    index = container.children.index(span)
    # Without its own comma the member is the last, so the comma before it has to go.
    comma_before = container.children[index - 1].comma if index and span.comma is None else None
    if span.comma is not None:
        text = text[: span.comma] + text[span.comma + 1 :]
    end = span.end
    if layout.starts_line(start) and (rest := _BLANK_TO_LINE_END.match(text, end)):
        start, end = line_start(text, start), rest.end()
    elif span.comma is not None or layout.starts_line(start):
        end = _end_of(_SPACES, text, end)
    elif comma_before is not None:
        start = len(text[:start].rstrip(" \t"))
    text = text[:start] + text[end:]
    if comma_before is not None:
        return text[:comma_before] + text[comma_before + 1 :]
    closer = container.end - 1 - (len(layout.text) - len(text))
    if not text[container.start + 1 : closer].strip():
        return text[: container.start + 1] + text[closer:]
    return text


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
