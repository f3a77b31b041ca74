"""Read JSON as agents' users write it: with comments, trailing commas or a byte-order mark."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Any

import msgspec

from workbench.files.keys import MAX_DEPTH, depth_of, lookup, same, with_value
from workbench.files.spans import BOM, ParseError, Span, spliced

__all__ = ["COMMENT", "Quirk", "is_blank", "parse", "quirk_ranges", "read", "scan"]


class Quirk(StrEnum):
    """A departure from strict JSON. We read them all; each agent accepts only some."""

    BOM = "a byte-order mark"
    COMMENT = "a comment"
    TRAILING_COMMA = "a trailing comma"
    EMPTY = "no content"
    BLANK = "nothing but blanks or comments"
    PLACEHOLDER = "an unquoted placeholder"
    HALF_PAIR = "half of a Unicode surrogate pair"
    """JavaScript writes one when it cuts a text in the middle of an emoji, and reads it again."""


COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
_TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"\\\n]++|\\.)*+"?)
    |(?P<comment>{COMMENT})
    |(?P<placeholder>\{{(?:env|file):[^{{}}"\n]*+\}})
    |(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<comma>,)|(?P<colon>:)
    |(?P<word>/\*(?s:.*)|[^\s"{{}}\[\],:/{BOM}]++|/)""",
    re.VERBOSE,
)
_SURROGATE = re.compile(r"\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|(\\u(?i:d[89a-f][0-9a-f]{2}))|\\.")
_LEAP, _WIDEST_INDENT = 16_000, 80
# It only finds where a value ends, so each object is thrown away as soon as it is read.
_DECODER = json.JSONDecoder(object_pairs_hook=len)
_STAND_INS = {Quirk.PLACEHOLDER: "0", Quirk.HALF_PAIR: r"\ufffd"}


def parse(text: str) -> Any:
    return read(text)[0]


def read(text: str) -> tuple[Any, list[tuple[Quirk, int, int]]]:
    """The data and the quirks. Stdlib `json` judges the text, once those are blanked out in place."""
    # Most files are strict JSON, which needs no pass in Python.
    with suppress(ValueError, RecursionError):
        if depth_of(data := msgspec.json.decode(text)) <= MAX_DEPTH:
            return data, []
    ranges = quirk_ranges(text)
    if any(quirk in {Quirk.EMPTY, Quirk.BLANK} for quirk, _, _ in ranges):
        return {}, ranges
    strict = spliced(text, ((start, end, _STAND_INS.get(quirk, "").ljust(end - start)) for quirk, start, end in ranges))
    try:
        data = json.loads(strict)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if error.pos >= len(text.rstrip()):
            cause = "the file ends too early; a closing bracket is missing"
        raise ParseError.at(cause[0].lower() + cause[1:], text, error.pos) from None
    except ValueError:
        raise ParseError("a number that is too long to read", 1, 1) from None
    if placeholders := {start for quirk, start, _ in ranges if quirk is Quirk.PLACEHOLDER}:
        # Of duplicate keys the last is in effect.
        for path, span in {span.path: span for span in scan(text)}.items():
            if span.start in placeholders and same(lookup(data, path), 0):
                data = with_value(data, path, text[span.start : span.end])
    return data, ranges


def quirk_ranges(text: str) -> list[tuple[Quirk, int, int]]:
    """Each departure from strict JSON, in order. Refuses what `json` would wrongly let through."""
    found = [(Quirk.BOM, 0, 1)] if text.startswith(BOM) else []
    depth, previous, loose_comma = 0, None, None
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "comment":
            found.append((Quirk.COMMENT, *token.span()))
            continue
        if kind == "placeholder":
            found.append((Quirk.PLACEHOLDER, *token.span()))
        elif kind == "close" and loose_comma is not None:
            found.append((Quirk.TRAILING_COMMA, loose_comma, loose_comma + 1))
        elif kind == "string" and "\\u" in token[0]:
            halves = (escape for escape in _SURROGATE.finditer(text, *token.span()) if escape[1])
            found += [(Quirk.HALF_PAIR, *half.span()) for half in halves]
        elif kind == "word":
            _refuse_infinite(token)
        depth += (kind == "open") - (kind == "close")
        if depth > MAX_DEPTH:
            raise ParseError.too_deep(text, token.start())
        loose_comma = token.start() if kind == "comma" and previous not in {"open", "comma", "colon"} else None
        previous = kind
    if previous is None:
        found.append((Quirk.BLANK if text.removeprefix(BOM) else Quirk.EMPTY, len(text), len(text)))
    return sorted(found, key=lambda quirk_range: quirk_range[1])


def _refuse_infinite(token: re.Match[str]) -> None:
    try:
        finite = math.isfinite(float(token[0]))
    except ValueError:
        return
    if not finite:
        raise ParseError.at("a number that JSON cannot hold", token.string, token.start())


def is_blank(text: str) -> bool:
    """Whether it holds no value, but at most comments."""
    return all(token.lastgroup == "comment" for token in _TOKEN.finditer(text))


def scan(text: str, is_wanted: Callable[[Span], bool] | None = None, *, leaps: bool = False) -> list[Span]:
    """Every value, in order, the root first. Never fails, so a broken file can still be masked.

    The members of an object that is not wanted may be left out, which is many times faster. With `leaps`, for an
    `is_wanted` that goes only by offsets, so may a whole run of an object's members.
    """
    spans: list[Span] = []
    parents: list[Span] = []
    key: re.Match[str] | None = None
    after_colon, position = False, 0
    while token := _TOKEN.search(text, position):
        kind, parent, position = token.lastgroup, parents[-1] if parents else None, token.end()
        if kind == "colon":
            after_colon = True
        elif kind == "comma" and parent and parent.children:
            parent.children[-1].comma = token.start()
        elif kind == "close" and parent:
            parents.pop().end = token.end()
        elif kind in {"comment", "comma", "close"}:
            continue
        elif kind != "open" and parent and text[parent.start] == "{" and not after_colon and not key:
            key = token
        else:
            span = _child(parent, key, token)
            spans.append(span)
            key, after_colon = None, False
            if is_wanted and parent and token[0] == "{":
                # After one object that is not strict JSON, no more are tried: each failure reads the text up to it.
                is_wanted = is_wanted if _measure(text, span) else None
                if is_wanted and not is_wanted(span):
                    position = _leap(text, span, is_wanted) if leaps and text[parent.start] == "{" else span.end
                    continue
            if kind == "open" and len(parents) < MAX_DEPTH:
                parents.append(span)
    return spans


def _measure(text: str, span: Span) -> bool:
    """Find where a value ends without a pass in Python, if it is strict JSON."""
    try:
        span.end = _DECODER.raw_decode(text, span.start)[1]
    except (ValueError, RecursionError):
        return False
    return True


def _leap(text: str, member: Span, is_wanted: Callable[[Span], bool]) -> int:
    """Find the end of a run of unwanted members after this one. Indentation suggests it, and a parser confirms it."""
    position, line_break = member.end, text.rfind("\n", max(member.anchor - _WIDEST_INDENT, 0), member.anchor)
    separator = f',{text[line_break : member.anchor]}"' if line_break >= 0 else ',"'
    while (end := text.rfind(separator, position + 1, position + _LEAP)) > 0:
        if is_wanted(Span((), position, position, end)):
            break
        try:
            msgspec.json.decode(f'{{"":0{text[position:end]}}}', type=msgspec.Raw)
        except (ValueError, RecursionError):
            break
        position = end
    return position


def _child(parent: Span | None, key: re.Match[str] | None, token: re.Match[str]) -> Span:
    span = Span((), (key or token).start(), *token.span())
    if parent:
        span.path = (*parent.path, _key_name(key[0]) if key else len(parent.children))
        parent.children.append(span)
    return span


def _key_name(token: str) -> str:
    try:
        return str(parse(token)) if "\\" in token else token.strip('"')
    except ValueError:
        return token
