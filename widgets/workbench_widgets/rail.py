"""Which pages there are, and the rail that lists them."""

import pkgutil
from collections import Counter
from functools import cache, partial
from importlib import import_module
from itertools import groupby

from workbench_widgets import pages as page_modules
from workbench_widgets.markup import Markup, action, fold, join, tag
from workbench_widgets.page import Destination
from workbench_widgets.pages.agent import AgentPage
from workbench_widgets.session import Session

__all__ = ["declared_destinations", "destinations", "page_holding", "rail"]

_GROUPS = ("", "Agents", "Audit", "Context", "Profile", "Tools")


@cache
def declared_destinations() -> tuple[Destination, ...]:
    modules = (
        import_module(f"{page_modules.__name__}.{each.name}") for each in pkgutil.iter_modules(page_modules.__path__)
    )
    return tuple(page for module in modules for page in getattr(module, "DESTINATIONS", ()))


def destinations(session: Session) -> dict[str, Destination]:
    """The pages that the session's workbench can serve, in the rail's order."""
    agents = [
        Destination(agent.id, agent.name, "Agents", order, partial(AgentPage, agent=agent.id), absent=not agent.present)
        for order, agent in enumerate(session.workbench.source.agents())
    ]
    # A team has no agents of its own to give an overview of.
    declared = (page for page in declared_destinations() if agents or page.id != "overview")
    pages = sorted([*agents, *declared], key=lambda page: (_GROUPS.index(page.group), page.order))
    return {page.id: page for page in pages if page.needs is None or page.needs in session.context.capabilities}


def page_holding(pages: dict[str, Destination], agent: str | None, key: object) -> str:
    """The page with a key's row, or else the page named `agent`, or else the first."""
    if agent in pages:
        return agent or ""
    holders = [page for page in pages.values() if page.holds.partition(":")[0] == agent]
    exact = (page for page in holders if f"{agent}:{key}.".startswith(f"{page.holds}."))
    return next((page.id for page in (*exact, *holders)), next(iter(pages)))


def rail(pages: dict[str, Destination], current: str | None, counts: Counter[str], marks: dict[str, str]) -> Markup:
    """`marks` gives the worst severity of each page that needs a look."""

    def item(page: Destination) -> Markup:
        return action(
            "go",
            page.id,
            "wb-rail-item wb-absent" if page.absent else "wb-rail-item",
            tag("span", "wb-grow", page.title),
            page.id in marks and tag("span", f"wb-mark wb-{marks[page.id]}", title="Needs a look", role="img"),
            tag("span", "wb-count", counts[page.id] or ""),
            aria_current="page" if page.id == current else None,
        )

    groups = ((name, [*map(item, members)]) for name, members in groupby(pages.values(), lambda page: page.group))
    return tag("nav", "", *(fold(name, *items, is_open=True) if name else join(items) for name, items in groups))
