"""Small pieces of HTML. Everything is escaped unless it is already Markup."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from workbench.shared.markup import join, tag
from workbench.shared.wording import clipped

__all__ = [
    "Markup",
    "action",
    "chip",
    "code",
    "compact",
    "diff_block",
    "diff_lines",
    "empty_state",
    "fold",
    "join",
    "pager",
    "tabs",
    "tag",
]

_LONGEST_VALUE = 90
_LINE_CLASSES = {"+": "wb-added", "-": "wb-removed", "@": "wb-hunk"}


def action(name: str, argument: object, classes: str, *children: object, **attributes: object) -> Markup:
    """A button that calls the View's handler `name`."""
    data = json.dumps(argument)
    return tag("button", classes, *children, type="button", data_action=name, data_argument=data, **attributes)


def chip(text: object, tone: str = "", title: str | None = None) -> Markup:
    return tag("span", f"wb-chip wb-{tone}" if tone else "wb-chip", text, title=title)


def code(text: object) -> Markup:
    return tag("code", "", text)


def fold(summary: object, *children: object, is_open: bool = False) -> Markup:
    return tag("details", "wb-fold", tag("summary", "", summary), *children, open="" if is_open else None)


def empty_state(title: str, *details: object) -> Markup:
    return tag("div", "wb-empty", tag("b", "", title), *(tag("p", "", detail) for detail in details))


def compact(value: Any) -> str:
    return clipped(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)


def diff_lines(lines: Iterable[str]) -> Markup:
    return tag("pre", "", *(tag("div", _LINE_CLASSES.get(line[:1], ""), line) for line in lines))


def diff_block(title: str, diff: str) -> Markup:
    """A unified diff of one file, under a title instead of its two header lines."""
    return tag("div", "wb-diff", tag("header", "", title), diff_lines(diff.split("\n")[2:-1]))


def tabs(name: str, counts: Mapping[str, int], current: str) -> Markup:
    """A button for each title, with its count if it has one."""
    return join(
        action(
            name,
            title,
            "wb-tab",
            title,
            count > 0 and tag("span", "wb-count", count),
            aria_pressed=str(title == current).lower(),
        )
        for title, count in counts.items()
    )


def pager(start: int, size: int, total: int) -> Markup:
    """Buttons that call `start`; nothing if all fits on one page."""
    end = min(start + size, total)
    steps = [
        start > 0 and action("start", start - size, "wb-button", "Previous"),
        tag("span", "wb-muted", f"{start + 1:,}–{end:,} of {total:,}"),
        end < total and action("start", end, "wb-button", "Next"),
    ]
    return join(steps if total > size else [])
