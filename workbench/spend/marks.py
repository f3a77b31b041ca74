"""Tell apart the requests that a log gives one id, as a gateway does, or a counter that starts again."""

import numpy as np

from workbench.agents.facets.usage import FIRM_MARK, REPLAYABLE, hashed
from workbench.spend.rows import Array, among, contested, take

__all__ = ["settle_keys"]


def settle_keys(rows: Array) -> None:
    """Give each request a key of its own, in place. Nearly all keep theirs, so that snapshots of any age merge."""
    places = contested(rows["key"])
    reused = _reused_keys(take(rows, places)) if rows["mark"].any() else places[:0]
    if len(reused):
        places = places[among(rows["key"][places], reused)]
        rows["key"][places] ^= _marks_for_all(take(rows, places))
    rows["mark"] = 0


def _reused_keys(copies: Array) -> Array:
    """Find the keys of several requests: those whose firm marks differ, or whose marks and prompts both do."""
    firm = take(copies, copies["flags"] & FIRM_MARK > 0)
    original = take(copies, (copies["mark"] > 0) & (copies["flags"] & REPLAYABLE == 0))
    by_marks = _keys_that_vary(original["key"], original["mark"])
    by_prompts = by_marks[among(by_marks, _keys_that_vary(original["key"], _prompts(original)))]
    return np.concatenate([_keys_that_vary(firm["key"], firm["mark"]), by_prompts])


def _keys_that_vary(keys: Array, values: Array) -> Array:
    order = np.argsort(keys)
    keys, values = keys[order], values[order]
    varying: Array = keys[1:][(keys[1:] == keys[:-1]) & (values[1:] != values[:-1])]
    return varying


def _prompts(rows: Array) -> Array:
    """A number for each row's input and cache counts, which all lines of one reply share."""
    prompts: Array = rows["input"] + rows["cache_read"] * 1_000_003 + rows["cache_write"] * 1_000_000_007
    return prompts


def _marks_for_all(rows: Array) -> Array:
    """Give each row a mark. One from before there were marks takes that of a row with its key and its prompt."""
    marks: Array = rows["mark"].copy()
    if len(unmarked := np.flatnonzero(marks == 0)):
        names = [*zip(rows["key"].tolist(), _prompts(rows).tolist(), strict=True)]
        known = {name: mark for name, mark in zip(names, marks.tolist(), strict=True) if mark}
        for place in unmarked.tolist():
            marks[place] = known.get(names[place]) or hashed(str(names[place]))
    return marks
