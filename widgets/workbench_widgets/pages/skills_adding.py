"""Search a marketplace, list a source, and pick what to install."""

from typing import TYPE_CHECKING

import ipywidgets as widgets

from workbench.change import Perform
from workbench.context.skills.feature import SkillsFeature
from workbench_widgets.background import Background
from workbench_widgets.markup import Markup, action, chip, code, empty_state, join, plural, tag
from workbench_widgets.page import Destination
from workbench_widgets.parts import View, box, button, make
from workbench_widgets.session import Session

if TYPE_CHECKING:
    from workbench.context.skills.models import Hit, Offer, Offered

__all__ = ["DESTINATIONS", "SkillAdder"]

DESTINATIONS: list[Destination] = []

_WELL_KNOWN = ("anthropics/skills", "openai/skills", "vercel-labs/agent-skills")


class SkillAdder:
    """Nothing is fetched until a button is pressed."""

    def __init__(self, session: Session, background: Background) -> None:
        self._session, self._background = session, background
        self._offer: Offer | None = None
        self._picked: set[str] = set()
        guard = session.guard
        self.source = make(widgets.Text, "wb-grow", placeholder="A folder, a git URL or owner/repo")
        self.query = make(widgets.Text, "wb-grow", placeholder="What should the skill do?")
        self.marketplace = make(widgets.Text, "wb-text", placeholder="https://skills.sh")
        known = View(list=guard(self._list))
        known.draw(
            tag("p", "wb-muted", "Or open ", join((action("list", [s], "wb-chip", s) for s in _WELL_KNOWN), " "))
        )
        self.results = View(list=guard(self._list), pick=guard(self._pick), install=guard(self._install))
        self.widget = box(
            "wb-form wb-skills",
            box("wb-fields", self.query, self.marketplace, button("Search", guard(self._search))),
            box("wb-fields", self.source, button("List skills", guard(lambda: self._list([self.source.value])))),
            known,
            self.results,
        )

    @property
    def _feature(self) -> SkillsFeature:
        return self._session.workbench.source.feature(SkillsFeature)

    def _search(self) -> None:
        feature, query, marketplace = self._feature, self.query.value, self.marketplace.value.strip()
        self._background.run("Searching…", lambda _: feature.search(query, marketplace), self._show_hits)

    def _show_hits(self, hits: "list[Hit]") -> None:
        items = (
            tag(
                "div",
                "wb-item",
                tag("div", "wb-grow", tag("b", "", hit.name), tag("div", "wb-key", hit.source)),
                tag("span", "wb-muted", plural(hit.installs, "install")),
                action("list", [hit.source, hit.name], "wb-button", "Look at it"),
            )
            for hit in hits
        )
        self.results.draw(tag("div", "wb-card", *items) if hits else empty_state("No skill was found."))

    def _list(self, source_and_picks: list[str]) -> None:
        feature, (source, *picks) = self._feature, source_and_picks
        self.source.value = source

        def show(offer: "Offer") -> None:
            self._offer, self._picked = offer, set()
            self._pick(picks)

        self._background.run("Fetching…", lambda _: feature.offer(source), show)

    def _pick(self, names: list[str]) -> None:
        if (offer := self._offer) is None:
            return
        possible = {each.name for each in offer.skills if not each.problem}
        self._picked = (self._picked ^ {*names}) & possible
        scopes = {"user": "for you"} | ({"project": "in this project"} if self._session.context.project else {})
        count, rest = plural(len(self._picked), "skill"), sorted(possible - self._picked)
        buttons = [
            action("pick", rest or sorted(possible), "wb-button", "Pick all" if rest else "Pick none"),
            *(
                action("install", scope, "wb-button wb-primary", f"Install {count} {words}")
                for scope, words in scopes.items()
                if self._picked
            ),
        ]
        title = tag("h2", "", self._session.short(offer.source), " ", offer.revision and code(offer.revision[:7]))
        items = tag("div", "wb-card", *map(self._item, offer.skills))
        self.results.draw(join([title, tag("div", "wb-skill-actions", *buttons), items]))

    def _item(self, skill: "Offered") -> Markup:
        is_picked = skill.name in self._picked
        tick = action(
            "pick",
            [skill.name],
            "wb-skill-pick",
            is_picked and "✓",
            role="checkbox",
            aria_checked=str(is_picked).lower(),
            aria_label=skill.name,
        )
        about = tag("div", "wb-muted", skill.problem or skill.description)
        size = f"{skill.description_tokens:,} + {plural(skill.body_tokens, 'token')}"
        return tag(
            "div",
            "wb-item",
            chip("refused", "error") if skill.problem else tick,
            tag("div", "wb-grow", tag("b", "", skill.name), about),
            tag("span", "wb-muted", size, title="Description + body"),
        )

    def _install(self, scope: str) -> None:
        if offer := self._offer:
            given = {"source": offer.source, "names": sorted(self._picked), "scope": scope, "revision": offer.revision}
            self._session.emit(
                "review", self._session.workbench.change([Perform("skills", "install", given)]), "Install"
            )
