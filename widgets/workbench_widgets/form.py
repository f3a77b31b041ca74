"""The one renderer: a page of settings as sections of rows."""

from workbench.models import Setting
from workbench_widgets.markup import empty_state, pager, tabs
from workbench_widgets.parts import View, box, dispose
from workbench_widgets.row import Row
from workbench_widgets.session import Session

__all__ = ["Form"]

# Only the rows in view are built, since each widget costs the browser time.
ROWS_PER_PAGE = 18


class Form:
    """Shows one section at a time, a page of rows at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sections: dict[str, list[Setting]] = {}
        self._section = ""
        self._start = 0
        self._scope = "user"
        self.rows: dict[str, Row] = {}
        self.tabs = View("wb-tabs", section=session.guard(self._open_section))
        self.pager = View("wb-pager", start=session.guard(self._turn_to))
        self._list = box("wb-card")
        self.widget = box("wb-form", self.tabs, self._list, self.pager)

    def show(self, settings: list[Setting], scope: str, target: str | None = None) -> None:
        """Draw the settings; with a `target` key, the rows around the one that holds it."""
        self._scope = scope
        holders = [each for each in settings if f"{target}.".startswith((f"{each.key}.", f"{each.key}["))]
        found = max(holders, key=lambda each: len(each.key), default=None) if target else None
        self._sections = {}
        for setting in settings:
            if setting.changed or setting is found or not self._session.changed_only:
                self._sections.setdefault(setting.section, []).append(setting)
        if self._session.changed_only and self._sections:
            self._sections = {"Changed": [each for section in self._sections.values() for each in section]}
        for section, members in self._sections.items():
            if found in members:
                self._section, self._start = section, members.index(found) // ROWS_PER_PAGE * ROWS_PER_PAGE
        self._draw()
        if found:
            self.rows[found.key].widget.add_class("wb-target")

    def _open_section(self, section: str) -> None:
        self._section, self._start = section, 0
        self._draw()

    def _turn_to(self, start: int) -> None:
        self._start = start
        self._draw()
        self.tabs.reveal(".wb-tabs")

    def _draw(self) -> None:
        if self._section not in self._sections:
            self._section = next(iter(self._sections), "")
        members = self._sections.get(self._section, [])
        self._start = self._start if self._start < len(members) else 0
        end = self._start + ROWS_PER_PAGE
        replaced = self._list.children
        self.rows = {each.key: Row(self._session, each, self._scope) for each in members[self._start : end]}
        self._list.children = [row.widget for row in self.rows.values()]
        dispose(replaced)
        changed = {name: sum(each.changed for each in section) for name, section in self._sections.items()}
        self.tabs.draw(tabs("section", changed, self._section) if len(changed) > 1 else "")
        nothing = empty_state("Nothing here differs from its default.", "Switch off Changed to see every setting.")
        self.pager.draw(pager(self._start, ROWS_PER_PAGE, len(members)) if members else nothing)
