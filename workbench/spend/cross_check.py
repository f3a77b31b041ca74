"""What an agent's own running total counts beyond the requests that it logged."""

from collections import defaultdict

import numpy as np

from workbench.agents.facets.usage import UNCOUNTED_BY_AGENT
from workbench.spend.pricing import REPORTED, Prices
from workbench.spend.rows import COUNTS, Array, columns, take
from workbench.spend.usage import Usage

__all__ = ["unitemised"]

_COMPARED = (*COUNTS, "web_searches", "reported")


def unitemised(usage: Usage, totals: Array) -> Usage:
    """A row for each conversation and model whose last total has more tokens than its requests."""
    gaps, costs = _gaps(usage, totals) if len(totals) else (totals, np.zeros(0))
    prices = Prices(costs, np.full(len(gaps), REPORTED, np.uint8), np.zeros(len(gaps), np.intp), usage.prices.rates)
    return Usage(usage.tags, usage.agents, usage.projects, columns(gaps), prices)


def _gaps(usage: Usage, totals: Array) -> tuple[Array, Array]:
    pairs: dict[tuple[str, str], int] = {}
    pair_of = np.array([pairs.setdefault((tags.session, tags.model), len(pairs)) for tags in usage.tags], np.intp)
    totals = take(totals, np.lexsort((totals["output"], totals["time"])))
    figures = np.column_stack([totals[name] for name in _COMPARED]).astype(float)
    history: defaultdict[int, list[int]] = defaultdict(list)
    for place, pair in enumerate(pair_of[totals["tags"]].tolist()):
        history[pair].append(place)

    codes, counted = pair_of.take(usage.rows["tags"]), usage.rows["flags"] & UNCOUNTED_BY_AGENT == 0
    measures = [*(usage.rows[name] for name in _COMPARED[:-1]), usage.prices.cost]
    itemised = np.column_stack([np.bincount(codes, np.where(counted, column, 0), len(pairs)) for column in measures])
    sessions, names = usage.labelled("session")
    first_request = np.full(len(names), np.inf)
    np.minimum.at(first_request, sessions, usage.rows["time"])
    started = dict(zip(names, first_request.tolist(), strict=True))
    with_totals = {usage.tags[index].session for index in totals["tags"].tolist()}

    lasts = np.array([places[-1] for places in history.values()], np.intp)
    beyond = figures[lasts] - itemised[[*history]]
    for row, place in enumerate(lasts.tolist()):
        tags = usage.tags[totals["tags"][place]]
        if tags.parent and tags.parent not in with_totals:
            # What the fork inherited is not known, so nothing can be said.
            beyond[row] = 0
        elif tags.parent:
            theirs = history.get(pairs.get((tags.parent, tags.model), -1), [])
            inherited = [earlier for earlier in theirs if totals["time"][earlier] < started[tags.session]]
            beyond[row] -= figures[inherited[-1]] if inherited else 0
    has_gap = (beyond[:, :-1] > 0).any(axis=1) & (beyond[:, :-1] >= 0).all(axis=1)
    gaps = take(totals, lasts[has_gap])
    for index, name in enumerate(_COMPARED):
        gaps[name] = beyond[has_gap, index]
    gaps["requests"] = 0
    return gaps, beyond[has_gap, -1].clip(0)
