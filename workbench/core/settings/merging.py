"""Lay one person's edits over another's: maps and lists by entry, and text by line."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec import UNSET

from workbench.core.change import Side
from workbench.core.settings.targets import fingerprint
from workbench.errors import ConflictError, WorkbenchError
from workbench.files.keys import KeyPath, digest, same
from workbench.files.line_changes import line_changes
from workbench.files.masking import MASK, has_mask, mask, mask_key

__all__ = ["Clashes", "merge_lines", "merge_values"]

_LONGEST_SHOWN = 1500


class Clashes:
    """The places that both sides changed differently. They go to the side that is preferred, or else are refused."""

    def __init__(self, file: object, prefer: Side | None = None) -> None:
        self._file, self._prefer = file, prefer
        self._found: list[tuple[str, str, str]] = []

    def mine_wins(self, place: str, mine: str, theirs: str) -> bool:
        """Record a clash, with both sides as they may be shown."""
        if self._prefer is None:
            self._found.append((place, mine, theirs))
        return self._prefer == "mine"

    def refuse_outside(self) -> None:
        """Raise for what clashes with the file on disk."""
        told = "".join(
            f"{place} was saved differently after you opened it.\nYours: {_clipped(mine)}\nSaved: {_clipped(theirs)}\n"
            for place, mine, theirs in self._found
        )
        if told:
            raise ConflictError(f"{self._file}: {told}Nothing was written.")

    def refuse_own(self) -> None:
        """Raise for what clashes with an earlier edit of the same change."""
        if self._found:
            place = self._found[0][0]
            raise WorkbenchError(f"{self._file}: another of your pending edits also changes {place}. Take one back.")


def _clipped(text: str) -> str:
    clipped = text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"
    return clipped.replace("\n", "\n       ")


class _Hunk(NamedTuple):
    """What one side put in place of a stretch of the original."""

    start: int
    end: int
    added: list[str]


def _hunks(base: list[str], edited: list[str]) -> list[_Hunk]:
    opcodes = (opcode for group in line_changes(base, edited, 0) for opcode in group)
    return [_Hunk(start, end, edited[first:last]) for kind, start, end, first, last in opcodes if kind != "equal"]


def merge_values(seen: Any, wanted: Any, current: Any, path: KeyPath, clashes: Clashes) -> Any:
    """Lay the changes from `seen` to `wanted` over `current`, whose secrets are masks in the result."""
    if fingerprint(current) == seen:
        return wanted
    return _merge(seen, wanted, current, mask(current, path), path, clashes)


def _merge(seen: Any, wanted: Any, current: Any, shown: Any, path: KeyPath, clashes: Clashes) -> Any:
    if fingerprint(current) == seen:
        return wanted
    is_untouched = fingerprint(wanted) == seen or (wanted == MASK and seen != fingerprint(UNSET))
    if is_untouched or same(wanted, current) or same(wanted, shown):
        return shown
    if isinstance(wanted, dict) and (current is UNSET or isinstance(current, dict)):
        before, theirs, absent = seen if isinstance(seen, dict) else {}, current or {}, fingerprint(UNSET)
        # A name can hold a secret too, so entries are matched by their real names.
        real_names: dict[str, str] = dict(zip(shown or {}, theirs, strict=True))
        mine = {real_names.get(name) or name: value for name, value in wanted.items()}
        merged = {}
        for label, name in (real_names | {name: name for name in mine if name not in theirs}).items():
            sides = mine.get(name, UNSET), theirs.get(name, UNSET), (shown or {}).get(label, UNSET)
            merged[label] = _merge(before.get(digest(name), absent), *sides, (*path, name), clashes)
        return {label: value for label, value in merged.items() if value is not UNSET}
    if isinstance(wanted, list) and (current is UNSET or isinstance(current, list)):
        base = seen if isinstance(seen, list) else []
        entries = _merge_entries(base, wanted, current or [], shown or [], path, clashes)
        if entries is not None:
            return entries
    return wanted if clashes.mine_wins(mask_key(path), _spelled(mask(wanted, path)), _spelled(shown)) else shown


def _spelled(value: Any) -> str:
    return "(removed)" if value is UNSET else json.dumps(value, ensure_ascii=False)


def _merge_entries(
    base: list[str], wanted: list[Any], current: list[Any], shown: list[Any], path: KeyPath, clashes: Clashes
) -> list[Any] | None:
    """Merge lists whose entries stand alone. Arguments, repeats and masks that cannot be told apart give None."""
    theirs, opened = [digest(item) for item in current], set(base)
    behind_masks: dict[str, list[str]] = {}
    for entry, item in zip(theirs, shown, strict=True):
        if entry in opened and has_mask(item):
            behind_masks.setdefault(digest(item), []).append(entry)
    mine = [hidden.pop(0) if (hidden := behind_masks.get(entry)) else entry for entry in map(digest, wanted)]
    items = dict(zip(mine, wanted, strict=True)) | dict(zip(theirs, shown, strict=True))
    if (
        any(isinstance(item, str) and item.startswith("-") for item in items.values())
        or any(len(set(side)) < len(side) for side in (base, mine, theirs))
        or any(has_mask(items[entry]) for entry in set(mine) - set(theirs))
    ):
        return None

    dropped, gone_from_both = opened - (set(mine) & set(theirs)), opened - set(mine) - set(theirs)

    def replacements(side: list[str]) -> list[str]:
        hunks = (hunk for hunk in _hunks(base, side) if gone_from_both.intersection(base[hunk.start : hunk.end]))
        return [entry for hunk in hunks for entry in hunk.added if entry not in opened]

    def spelled(entries: list[str]) -> str:
        return _spelled(mask([items[entry] for entry in entries], path) or UNSET)

    my_new, their_new = replacements(mine), replacements(theirs)
    if my_new != their_new:
        mine_wins = clashes.mine_wins(f"an entry of {mask_key(path)}", spelled(my_new), spelled(their_new))
        dropped |= set(their_new) - set(mine) if mine_wins else set(my_new) - set(theirs)
    base, mine, theirs = ([entry for entry in side if entry not in dropped] for side in (base, mine, theirs))
    has_reordered = [entry for entry in mine if entry in opened] != base
    return [items[entry] for entry in (_woven(mine, theirs) if has_reordered else _woven(theirs, mine))]


def _woven(leading: list[str], other: list[str]) -> list[str]:
    """Keep the order of `leading`, and put what only `other` has before the entry that follows it there."""
    shared = set(leading)
    waiting: list[str] = []
    before: dict[str, list[str]] = {}
    for entry in other:
        if entry in shared:
            before[entry], waiting = waiting, []
        else:
            waiting.append(entry)
    return [woven for entry in leading for woven in (*before.get(entry, ()), entry)] + waiting


def merge_lines(
    base: list[str], mine: list[str], theirs: list[str], settle: Callable[[range, range, range], list[str]]
) -> list[str]:
    """Apply both sides' changes to `base`. Where they differ, `settle` gets the place in each of the three texts."""
    merged, position, my_shift, their_shift = [], 0, 0, 0
    for start, end, my_hunks, their_hunks in _overlapping(_hunks(base, mine), _hunks(base, theirs)):
        my_start, their_start = start + my_shift, start + their_shift
        my_shift += sum(len(hunk.added) - (hunk.end - hunk.start) for hunk in my_hunks)
        their_shift += sum(len(hunk.added) - (hunk.end - hunk.start) for hunk in their_hunks)
        my_end, their_end = end + my_shift, end + their_shift
        my_lines, their_lines = mine[my_start:my_end], theirs[their_start:their_end]
        merged += base[position:start]
        if my_hunks and their_hunks and my_lines != their_lines:
            merged += settle(range(start, end), range(my_start, my_end), range(their_start, their_end))
        else:
            merged += my_lines if my_hunks else their_lines
        position = end
    return merged + base[position:]


def _overlapping(mine: list[_Hunk], theirs: list[_Hunk]) -> Iterator[tuple[int, int, list[_Hunk], list[_Hunk]]]:
    """Group the hunks that touch the same lines, or that add lines at the same point."""
    ordered = deque(sorted((hunk, side) for side, hunks in enumerate((mine, theirs)) for hunk in hunks))
    while ordered:
        start, end, _ = ordered[0][0]
        sides: tuple[list[_Hunk], list[_Hunk]] = [], []
        while ordered and (ordered[0][0].start < end or ordered[0][0].end == start):
            hunk, side = ordered.popleft()
            sides[side].append(hunk)
            end = max(end, hunk.end)
        yield start, end, *sides
