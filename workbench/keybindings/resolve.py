"""Lay a user's entries over the defaults, and find the shortcuts that clash."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from msgspec import Struct

from workbench.agents.facets.keymap import KeyEntry, Keymap
from workbench.files.masking import mask

__all__ = ["Shortcut", "normalise", "resolve"]


_MODIFIERS = {
    **dict.fromkeys(("ctrl", "control"), "ctrl"),
    **dict.fromkeys(("alt", "opt", "option"), "alt"),
    "shift": "shift",
    **dict.fromkeys(("cmd", "command", "super", "win"), "cmd"),
    "fn": "fn",
    "hyper": "hyper",
}
_ORDER = [*dict.fromkeys(_MODIFIERS.values())]
_MODIFIER = re.compile(rf"(?i)({'|'.join(_MODIFIERS)}|meta)[+-](?=.)")
_NAMES = {
    "return": "enter",
    "esc": "escape",
    "del": "delete",
    "minus": "-",
    "pgup": "pageup",
    "page-up": "pageup",
    "pgdn": "pagedown",
    "pgdown": "pagedown",
    "page-down": "pagedown",
}


def normalise(keys: str, meta: str = "cmd") -> str:
    """Spell keys in one way, such as `ctrl+shift+k ctrl+s`. Agents differ on which key `meta` is."""
    return " ".join(_stroke(stroke, meta) for stroke in re.sub(r"(?<=\w) ?\+ ?(?=\w)", "+", keys).split())


def _stroke(text: str, meta: str) -> str:
    held, position = set(), 0
    while found := _MODIFIER.match(text, position):
        held.add(_MODIFIERS.get(found[1].lower(), meta))
        position = found.end()
    key = text[position:]
    if not held and len(key) == 1 and key.isupper():
        held.add("shift")
    return "+".join([*sorted(held, key=_ORDER.index), _NAMES.get(key.lower(), key.lower())])


State = Literal["active", "replaced", "unbound", "no key"]


class Shortcut(Struct, frozen=True):
    """Keys for an action. A default has no file, unless a file unbinds it."""

    agent: str
    group: str
    action: str
    keys: str
    context: str
    state: State
    is_default: bool
    file: str | None
    line: int | None
    clashes: list[str]

    def matches(self, query: str) -> bool:
        """Whether a query names its keys, in any spelling, or only words that it holds."""
        words = f"{self.agent} {self.group} {self.action} {self.keys} {self.context}".lower()
        return normalise(query) == self.keys or all(word in words for word in query.lower().split())


@dataclass
class _Row:
    entry: KeyEntry
    keys: str
    state: State
    ended_by: KeyEntry | None = None
    clashes: list[str] = field(default_factory=list)


def resolve(agent: str, keymap: Keymap, own: list[KeyEntry]) -> list[Shortcut]:
    rows = _apply(keymap, keymap.expand([*keymap.defaults(), *own]))
    _mark_clashes(rows)
    return [_shortcut(agent, row) for row in rows]


def _apply(keymap: Keymap, entries: list[KeyEntry]) -> list[_Row]:
    rows: list[_Row] = []
    by_keys: dict[tuple[str, str], list[_Row]] = defaultdict(list)
    by_action: dict[tuple[str, str], list[_Row]] = defaultdict(list)
    for entry in entries:
        row = _Row(entry, normalise(entry.keys, keymap.meta), "active" if entry.keys else "no key")
        same_keys = [earlier for earlier in by_keys[entry.context, row.keys] if earlier.state == "active"]
        if entry.unbinds:
            hits = [earlier for earlier in same_keys if entry.action in {"", earlier.entry.action}]
            for earlier in hits:
                earlier.state, earlier.ended_by = "unbound", entry
            rows += [] if hits else [_Row(entry, row.keys, "unbound")]
            continue
        for earlier in by_action[entry.context, entry.action] if entry.replaces else ():
            earlier.state = "replaced"
        for earlier in same_keys:
            if earlier.entry.action == entry.action:
                earlier.state = "replaced"
            elif keymap.last_wins:
                earlier.state = "replaced"
                earlier.clashes.append(f"loses to {entry.action}")
                row.clashes.append(f"takes the keys of {earlier.entry.action}")
        rows.append(row)
        by_keys[entry.context, row.keys].append(row)
        by_action[entry.context, entry.action].append(row)
    return rows


def _mark_clashes(rows: list[_Row]) -> None:
    """Mark the clashes that take a key of the user's. Defaults share keys on purpose, by conditions no file shows."""
    defaults = {(row.entry.action, row.keys) for row in rows if not row.entry.file}
    active: dict[str, list[_Row]] = defaultdict(list)
    for row in rows:
        if row.state == "active":
            active[row.keys].append(row)
    for row in chain.from_iterable(active.values()):
        strokes = row.keys.split()
        starts = (" ".join(strokes[:length]) for length in range(1, len(strokes) + 1))
        for other in (bound for start in starts for bound in active.get(start, ())):
            contexts = {row.entry.context, other.entry.context}
            by_design = all((side.entry.action, side.keys) in defaults for side in (row, other))
            if other.entry.action == row.entry.action or by_design or (len(contexts) > 1 and "" not in contexts):
                continue
            if other.keys == row.keys:
                row.clashes.append(f"same keys as {other.entry.action}")
            else:
                row.clashes.append(f"starts with the keys of {other.entry.action}")
                other.clashes.append(f"starts the chord of {row.entry.action}")


def _shortcut(agent: str, row: _Row) -> Shortcut:
    entry, place = row.entry, row.ended_by or row.entry
    group = entry.group or entry.context or "General"
    group, action, keys, context = map(mask, (group, entry.action, row.keys, entry.context))
    clashes = [mask(clash) for clash in row.clashes]
    return Shortcut(agent, group, action, keys, context, row.state, not entry.file, place.file, place.line, clashes)
