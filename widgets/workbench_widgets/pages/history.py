"""The changes made through the workbench, each with Undo."""

from workbench import Workbench
from workbench.models import HistoryEntry
from workbench_widgets.markup import Markup, action, chip, empty_state, join, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import View
from workbench_widgets.session import Session

__all__ = ["DESTINATIONS", "HistoryPage"]

_STEP = 50
_TONES = {"applied": "success", "undone": "", "interrupted": "error", "unreadable": "error"}
_ABOUT = (
    "Every save from a window, a notebook or a command is listed, also after a restart.",
    "Undo takes back only that change. Later edits stay, or a conflict is shown.",
    "Only you can read the record. A replaced secret is kept in the keyring instead.",
)


class HistoryPage(Page):
    """Newest first."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        self._limit = _STEP
        self._view = View(undo=self.session.guard(self._undo), more=self.session.guard(self._more))
        self.start(self._view)

    def refresh(self, _: object = None) -> None:
        entries = self.workbench.source.history(self._limit + 1)
        listing = tag("div", "wb-card", *map(self._item, entries[: self._limit]))
        nothing = empty_state("Nothing has been changed yet.", "Looked in the journal in the workbench's data folder.")
        more = len(entries) > self._limit and action("more", None, "wb-button", "Show older")
        self._view.draw(
            join(
                [
                    heading("History", "Changes made through the workbench", _ABOUT),
                    listing if entries else nothing,
                    more,
                ]
            )
        )

    def _item(self, entry: HistoryEntry) -> Markup:
        details = " · ".join([f"{entry.time.astimezone():%d %b %Y, %H:%M}", *map(self.session.short, entry.files)])
        undo = entry.state in {"applied", "interrupted"} and action("undo", entry.id, "wb-button", "Undo")
        body = tag("div", "wb-grow", self.session.short(entry.title), tag("div", "wb-key", details))
        return tag("div", "wb-item", chip(entry.state, _TONES[entry.state]), body, undo)

    def _undo(self, entry: str) -> None:
        self.session.emit("review", self.workbench.undo_change(entry), "Undo")

    def _more(self, _: object) -> None:
        self._limit += _STEP
        self.refresh()


DESTINATIONS = [Destination("history", "History", "Tools", 90, HistoryPage, "history", words="undo changes")]
