"""Which pages there are, and the rail that lists them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from workbench_widgets.markup import Markup, action, join, tag
from workbench_widgets.page import Page
from workbench_widgets.pages.agent import AgentPage
from workbench_widgets.pages.editor import EditorPage
from workbench_widgets.pages.history import HistoryPage
from workbench_widgets.pages.overview import OverviewPage
from workbench_widgets.pages.prices import PricesPage
from workbench_widgets.pages.spending import SpendingPage
from workbench_widgets.session import Session

__all__ = ["Destination", "destinations", "rail"]


@dataclass(frozen=True)
class Destination:
    """A page that is built on its first visit."""

    id: str
    title: str
    group: str
    build: Callable[[Session], Page]
    needs: str | None = None
    absent: bool = False


def destinations(session: Session) -> dict[str, Destination]:
    """The pages that the session's workbench can serve, in the rail's order."""
    workbench = session.workbench
    agents = [
        Destination(agent.id, agent.name, "Agents", partial(AgentPage, agent=agent.id), absent=not agent.present)
        for agent in workbench.source.agents()
    ]
    pages = [
        Destination("overview", "Overview", "", OverviewPage),
        *agents,
        Destination("spending", "Spending", "Audit", SpendingPage, "spend"),
        Destination("prices", "Prices", "Audit", PricesPage, "write"),
        Destination("editor", "Files", "Tools", EditorPage, "files"),
        Destination("history", "History", "Tools", HistoryPage, "history"),
    ]
    return {page.id: page for page in pages if page.needs is None or workbench.can(page.needs)}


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

    groups = groupby(pages.values(), lambda page: page.group)
    return tag(
        "nav", "", *(join([bool(name) and tag("h3", "", name), *map(item, members)]) for name, members in groups)
    )
