"""Search results from all pages."""

from collections.abc import Callable

from workbench.models import SearchHit
from workbench_widgets.markup import Markup, action, chip, code, empty_state, join, plural, tag
from workbench_widgets.parts import View
from workbench_widgets.session import Session

__all__ = ["SearchResults"]

_SHOWN = 60


class SearchResults(View):
    """One model however many rows match, so that it keeps up with typing."""

    def __init__(self, session: Session) -> None:
        super().__init__("wb-page", go=session.guard(lambda to: session.emit("navigate", *to)))

    def show(self, query: str, hits: list[SearchHit], page_of: Callable[[SearchHit], str]) -> None:
        title = tag("h2", "", f"{plural(len(hits), 'result')} for “{query}”")
        if not hits:
            self.draw(join([title, empty_state("No setting matches.", "Searched every label, description and key.")]))
            return
        rest = len(hits) > _SHOWN and tag("p", "wb-muted", f"These are the first {_SHOWN}. Add a word to narrow them.")
        self.draw(join([title, tag("div", "wb-card", *(_hit(hit, page_of(hit)) for hit in hits[:_SHOWN])), rest]))


def _hit(hit: SearchHit, agent: str) -> Markup:
    body = tag(
        "span",
        "wb-grow",
        tag("span", "wb-title", hit.label, hit.changed and chip("changed", "set")),
        tag("span", "wb-muted", hit.description),
        tag("span", "wb-key", code(hit.key)),
    )
    return action("go", [hit.agent, hit.key], "wb-item wb-hit", body, chip(agent))
