"""Take an agent's settings into the profile."""

from workbench import Workbench
from workbench.drift.records import Importable, spell
from workbench.files.keys import same
from workbench.shared.wording import plural
from workbench_widgets.markup import Markup, action, chip, empty_state, join, tabs, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import View
from workbench_widgets.session import Session

__all__ = ["DESTINATIONS", "ImportPage", "ImportPicker"]

_ABOUT = (
    "These are the rows that each agent's own user files have a value for.",
    "Pick the ones to keep in your profile. The agent's files stay as they are.",
    "A value that the profile has no word for, such as a model's alias, is not offered.",
)


class ImportPicker(View):
    """Pick an agent and some of its rows, then review. Call `refresh` to draw it."""

    def __init__(self, session: Session) -> None:
        guard = session.guard
        super().__init__(private=True, agent=guard(self._choose), pick=guard(self._toggle), take=guard(self._take))
        self._session = session
        self._ids: dict[str, str] = {}
        self._offers: dict[str, list[Importable]] = {}
        self._agent = ""
        self._picked: set[str] = set()

    def refresh(self) -> None:
        workbench = self._session.workbench
        self._ids = {agent.name: agent.id for agent in workbench.source.agents()}
        offers = {name: workbench.services.drift.importable(agent) for name, agent in self._ids.items()}
        self._offers = {name: rows for name, rows in offers.items() if rows}
        self._choose(self._agent if self._agent in self._offers else next(iter(self._offers), ""))

    def _choose(self, agent: str) -> None:
        self._agent = agent
        # What the profile already sets is replaced only if you pick it.
        self._picked = {each.setting for each in self._offers.get(agent, ()) if each.current is None}
        self._show()

    def _toggle(self, row: str) -> None:
        self._picked ^= {row}
        self._show()

    def _take(self, _: object) -> None:
        change = self._session.workbench.import_profile(self._ids[self._agent], sorted(self._picked))
        self._session.emit("review", change, "Import")

    def _show(self) -> None:
        if not self._offers:
            self.draw(empty_state("Nothing to import.", "No agent's user files set a row that the profile has."))
            return
        counts = {name: len(rows) for name, rows in self._offers.items()}
        label = f"Import {plural(len(self._picked), 'row')}"
        take = bool(self._picked) and action("take", None, "wb-button wb-primary", label)
        bar = tag("div", "wb-drift-actions", tag("div", "wb-tabs wb-grow", tabs("agent", counts, self._agent)), take)
        self.draw(join([bar, tag("div", "wb-card", *map(self._item, self._offers[self._agent]))]))

    def _item(self, each: Importable) -> Markup:
        body = tag(
            "div", "wb-grow", each.label, tag("div", "wb-key", f"{each.keys} · {self._session.short(each.file)}")
        )
        if same(each.current, each.value):
            return tag("div", "wb-item", body, tag("span", "wb-muted", "In the profile"), chip(spell(each.value)))
        replaces = each.current is not None and tag("span", "wb-muted", f"Replaces {spell(each.current)}")
        state = {"role": "checkbox", "aria_checked": str(each.setting in self._picked).lower()}
        return action("pick", each.setting, "wb-item wb-pick", body, replaces, chip(spell(each.value)), **state)


class ImportPage(Page):
    """The picker on a page of its own."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        title, self._picker = View(), ImportPicker(self.session)
        title.draw(heading("Import", "Start the profile from an agent that you have set up", _ABOUT))
        self.start(title, self._picker)

    def refresh(self, _: object = None) -> None:
        self._picker.refresh()


DESTINATIONS = [Destination("profile-import", "Import", "Profile", -1, ImportPage, "write")]
