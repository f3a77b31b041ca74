"""A plain text editor for a whole settings or Markdown file."""

import ipywidgets as widgets

from workbench import Workbench
from workbench_widgets.file_box import FileBox
from workbench_widgets.markup import empty_state
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import View, make
from workbench_widgets.session import Session

__all__ = ["DESTINATIONS", "EditorPage"]

_ABOUT = (
    "Edit any agent's settings file, or a Markdown file in your home or project, as text.",
    "Secrets show as numbered masks. Leave one as it is to keep its value, or type over it.",
    "The text is checked as its agent would check it, and is saved with the same diff and undo as a form.",
)


class EditorPage(Page):
    """Its edits join the window's pending changes."""

    def __init__(self, owner: Workbench | Session, file: str | None = None) -> None:
        super().__init__(owner)
        self._file = file
        header = View()
        header.draw(heading("Files", "A whole file, as text", _ABOUT))
        self._picker = make(
            widgets.Combobox,
            "wb-picker",
            placeholder="Choose a file, or type its path",
            continuous_update=False,
            tooltip="File",
        )
        self._picker.observe(self.session.guard(self._on_pick), "value")
        self._empty = View()
        self._box = FileBox(self.session)
        self.start(header, self._picker, self._empty, self._box.widget)

    def _on_pick(self, change: dict[str, str]) -> None:
        if change["new"] and change["new"] != self.session.short(self._file or ""):
            self.refresh(change["new"])

    def refresh(self, target: str | None = None) -> None:
        files, short = self.workbench.source.files(), self.session.short
        self._picker.options = [short(file) for file in sorted(files, key=lambda file: not files[file])]
        chosen, self._file = target or self._file, None
        self._empty.draw(empty_state("No file is open.", "The list has every agent's settings and instruction files."))
        self._file = self._box.open(chosen)
        if self._file:
            self._empty.draw("")
            self._picker.value = short(self._file)


DESTINATIONS = [Destination("editor", "Files", "Tools", 80, EditorPage, "files")]
