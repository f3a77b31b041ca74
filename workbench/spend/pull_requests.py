"""Put each request down to the pull request that its conversation was working towards."""

from collections import defaultdict

import numpy as np
from msgspec import structs

from workbench.agents.facets.usage import Tags
from workbench.spend.rows import Array, rows_by_name, take

__all__ = ["attribute_to_pull_requests"]


def attribute_to_pull_requests(tags: list[Tags], agents: list[str], rows: Array, links: Array) -> None:
    """Work counts for the next pull request that is linked, or else the last. `tags` and `agents` grow."""
    links = take(links, np.argsort(links["time"], kind="stable"))
    linked: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for time, index in zip(links["time"].tolist(), links["tags"].tolist(), strict=True):
        linked[tags[index].session].append((time, tags[index].pull_request))
    sessions = [row_tags.session for row_tags in tags]
    is_linked = np.array([session in linked for session in sessions], bool).take(rows["tags"])
    for session, places in rows_by_name(sessions, rows, np.flatnonzero(is_linked)).items():
        times, names = zip(*linked[session], strict=True)
        for name, span in zip(
            names, np.split(places, np.searchsorted(rows["time"][places], times[:-1], "right")), strict=True
        ):
            indexes = rows["tags"][span].tolist()
            renamed = {index: len(tags) + number for number, index in enumerate(dict.fromkeys(indexes))}
            rows["tags"][span] = [renamed[index] for index in indexes]
            tags += [structs.replace(tags[index], pull_request=name) for index in renamed]
            agents += [agents[index] for index in renamed]
