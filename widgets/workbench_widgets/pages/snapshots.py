"""Take a snapshot, write a report, or open someone else's snapshot."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from workbench import Workbench
from workbench_widgets.background import Background
from workbench_widgets.markup import action, join, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import View, box, button, make, show, text
from workbench_widgets.session import Session

if TYPE_CHECKING:
    from workbench.snapshots.taking import Draft

__all__ = ["DESTINATIONS", "SnapshotsPage"]

_ABOUT = (
    "A snapshot is one file with your settings, findings, drift and spend, which someone else can open read-only.",
    "Only what is known to be safe gets in. Free text is withheld, and you see the contents first.",
    "A report is made from a snapshot, so the same snapshot always gives the same report.",
)
_FILES = {".snapshot": "Download the snapshot", ".html": "Report as HTML", ".md": "Report as Markdown"}


class SnapshotsPage(Page):
    """Files go to the browser, so that it works on a remote kernel too."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        guard, can_take = self.session.guard, self.workbench.can("take-snapshot")
        self._draft: Draft | None = None
        header = View()
        header.draw(heading("Reports and snapshots", "Share without handing over keys or conversations", _ABOUT))
        self.person = make(widgets.Text, "wb-narrow", placeholder="Your name", tooltip="Whose snapshot it is")
        self.aliases = make(
            widgets.ToggleButton,
            "wb-button",
            description="Use aliases",
            tooltip="For you, your repositories and branches",
        )
        for control in (self.person, self.aliases):
            control.observe(guard(self.refresh), "value")
        taking = box(
            "wb-controls", self.person, self.aliases, button("Take a snapshot", guard(self._take), "wb-primary")
        )
        show(taking, visible=can_take)
        self.background = Background(self.session)
        self.contents = View(download=guard(self._download), look=guard(self._look), back=guard(self._go_back))
        self.upload = make(widgets.FileUpload, "wb-button", description="Open", accept=".snapshot", multiple=True)
        self.upload.observe(guard(self._on_upload), "value")
        others = text(
            "",
            join(
                [
                    tag("h2", "", "Someone else's"),
                    tag("p", "wb-muted", "Choose one snapshot, or several to see them as a team."),
                ]
            ),
        )
        opening = box("wb-form", others, box("wb-controls", self.upload))
        show(opening, visible=self.in_window)
        self.start(header, taking, self.background.widget, self.contents, opening)

    def refresh(self, _: object = None) -> None:
        self._draft = None
        if self.workbench.can("take-snapshot"):
            self.contents.draw("")
            return
        back = self.session.first is not self.workbench and action("back", None, "wb-button", "Close the snapshot")
        self.contents.draw(tag("p", "", join([*self._downloads([".html", ".md"]), back], " ")))

    def _downloads(self, suffixes: list[str]) -> list[Any]:
        return [action("download", suffix, "wb-button", _FILES[suffix]) for suffix in suffixes]

    def _take(self) -> None:
        workbench, person, aliases = self.workbench, self.person.value.strip() or None, self.aliases.value
        self.background.run("Gathering…", lambda _: workbench.snapshot(person, aliases=aliases), self._show)

    def _show(self, draft: "Draft") -> None:
        self._draft = draft
        whose, *lines = draft.summary()
        look = self.in_window and action("look", None, "wb-button", "Look through it")
        listed = tag(
            "div", "wb-card wb-inspected", tag("b", "", whose), tag("ul", "", *(tag("li", "", line) for line in lines))
        )
        self.contents.draw(join([listed, tag("p", "wb-controls", look, *self._downloads([*_FILES]))]))

    def _download(self, suffix: str) -> None:
        draft, workbench = self._draft, self.workbench

        def content(_: object) -> bytes:
            if draft and suffix == ".snapshot":
                return draft.content
            return (Workbench.open(draft) if draft else workbench).report_text(suffix).encode()

        name = f"agents-{datetime.now(UTC):%Y-%m-%d}{suffix}"
        self.background.run("Writing…", content, lambda written: self.contents.download(name, written))

    def _look(self, _: object) -> None:
        if self._draft:
            self._open([self._draft])

    def _on_upload(self, change: dict[str, Any]) -> None:
        files = [bytes(each.content) for each in change["new"]]
        if files:
            # Or the files would stay in the widget's state.
            self.upload.value = ()
            self._open(files)

    def _open(self, places: list[Any]) -> None:
        self.background.run("Opening…", lambda _: Workbench.open(*places), self.session.switch_to)

    def _go_back(self, _: object) -> None:
        self.session.switch_to(self.session.first)


DESTINATIONS = [Destination("snapshots", "Reports", "Audit", 40, SnapshotsPage, words="snapshots share send export")]
