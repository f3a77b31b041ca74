"""From all the rows that the logs hold to each billed request once."""

from collections import defaultdict

import numpy as np
from msgspec import structs

from workbench.agents.usage import CUMULATIVE, INHERITABLE, PARENTS_MODEL, RUNNING_TOTAL, Tags, hashed
from workbench.spend.rows import COUNTS, Array, take, winners

__all__ = ["count_once", "rows_by_thread"]


def count_once(tags: list[Tags], agents: list[str], rows: Array) -> tuple[Array, Array]:
    """The billed rows, and apart from them the agents' own running totals. `tags` and `agents` may grow."""
    flags = np.ascontiguousarray(rows["flags"])
    present = int(np.bitwise_or.reduce(flags, initial=0))
    keep = winners(rows)
    if present & INHERITABLE:
        keep &= ~_inherited(tags, rows, np.flatnonzero(keep & (flags & INHERITABLE > 0)))
    is_total = flags & RUNNING_TOTAL > 0
    billed = take(rows, keep & ~is_total)
    if present & PARENTS_MODEL:
        _bill_at_parents_model(tags, agents, billed)
    if present & CUMULATIVE:
        billed = _as_increases(tags, billed)
    return billed, take(rows, keep & is_total)


def rows_by_thread(tags: list[Tags], rows: Array, places: Array) -> dict[str, Array]:
    """Those of the `places` that belong to each conversation or subagent, in order of time."""
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(each.subagent or each.session, len(numbers)) for each in tags], np.int64)
    threads = codes[rows["tags"][places]]
    order = np.lexsort((rows["time"][places], threads))
    found, starts = np.unique(threads[order], return_index=True)
    names = [*numbers]
    return {names[code]: group for code, group in zip(found, np.split(places[order], starts[1:]), strict=False)}


def _inherited(tags: list[Tags], rows: Array, places: Array) -> Array:
    """Old logs of forks and subagents repeat their parent's counts, under new times."""
    threads = rows_by_thread(tags, rows, places)
    contents = {thread: rows["key"][group] ^ np.uint64(hashed(thread)) for thread, group in threads.items()}
    copied = np.zeros(len(rows), bool)
    # Where the parent's own log was never seen, its first child stands in for it.
    stand_ins: defaultdict[str, list[Array]] = defaultdict(list)
    for thread, group in sorted(threads.items(), key=lambda each: rows["time"][each[1][0]]):
        parent = tags[rows["tags"][group[0]]].parent
        if parent and parent != thread:
            earlier = [contents[parent]] if parent in contents else stand_ins[parent]
            if earlier:
                copied[group] = np.isin(contents[thread], np.concatenate(earlier))
            stand_ins[parent].append(contents[thread])
    return copied


def _bill_at_parents_model(tags: list[Tags], agents: list[str], rows: Array) -> None:
    places = np.flatnonzero(rows["flags"] & PARENTS_MODEL)
    parents = {tags[index].parent for index in rows["tags"][places]}
    is_parent = np.array([(each.subagent or each.session) in parents for each in tags], bool)
    threads = rows_by_thread(tags, rows, np.flatnonzero(is_parent[rows["tags"]]))
    for place in places:
        own = tags[rows["tags"][place]]
        earlier = threads.get(own.parent, places[:0])
        earlier = earlier[rows["time"][earlier] <= rows["time"][place]]
        if len(earlier):
            agents.append(agents[rows["tags"][place]])
            rows["tags"][place] = len(tags)
            tags.append(structs.replace(own, billed_model=tags[rows["tags"][earlier[-1]]].model))


def _as_increases(tags: list[Tags], rows: Array) -> Array:
    is_cumulative = rows["flags"] & CUMULATIVE > 0
    for group in rows_by_thread(tags, rows, np.flatnonzero(is_cumulative)).values():
        if len(group) > 1:
            order = group[np.lexsort((np.sum([rows[name][group] for name in COUNTS], axis=0), rows["time"][group]))]
            for name in (*COUNTS, "requests"):
                # A total that falls, because a message was edited, gives nothing back.
                rows[name][order] = np.diff(np.maximum.accumulate(rows[name][order]), prepend=0)
    return take(rows, ~is_cumulative | (sum(rows[name] for name in COUNTS) > 0))
