"""A plain text editor for a whole settings or Markdown file."""

import ipywidgets as widgets

from workbench import Workbench, WorkbenchError
from workbench.change import SetText
from workbench.models import FileText
from workbench_widgets.markup import empty_state, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import PrivateInput, View, box, dispose, make, text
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
        self._typed: dict[str, tuple[FileText, str]] = {}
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
        self._status = text("")
        self._holder = box("wb-editor")
        self.start(header, self._picker, self._status, self._holder)

    def _on_pick(self, change: dict[str, str]) -> None:
        if change["new"] and change["new"] != self.session.short(self._file or ""):
            self.refresh(change["new"])

    def refresh(self, target: str | None = None) -> None:
        session, source = self.session, self.workbench.source
        files = source.files()
        self._picker.options = [session.short(file) for file in sorted(files, key=lambda file: not files[file])]
        chosen = target or self._file
        replaced, self._holder.children, self._file = self._holder.children, [], None
        dispose(replaced)
        self._status.value = empty_state(
            "No file is open.", "The list has every agent's settings and instruction files."
        )
        if chosen is None:
            return
        opened = source.read_file(chosen)
        self._file = opened.file
        self._picker.value = session.short(opened.file)
        is_edited = opened.file in session.draft or opened.file in session.invalid
        opened, typed = self._typed[opened.file] if is_edited else (opened, opened.text)
        on_input = session.guard(lambda typed: self._on_input(opened, typed))
        self._holder.children = [
            PrivateInput("file", typed, on_input, label=opened.file, disabled=bool(opened.blocked))
        ]
        self._show_status(opened, [])

    def _on_input(self, opened: FileText, typed: str) -> None:
        self._typed[opened.file] = opened, typed
        notes = []
        try:
            if typed == opened.text:
                self.session.unstage(opened.file)
            else:
                notes = self.session.stage(opened.file, SetText(opened.file, typed, opened.seen))
        except WorkbenchError as error:
            self.session.unstage(opened.file, str(error))
        self._show_status(opened, notes)

    def _show_status(self, opened: FileText, notes: list[str]) -> None:
        error = self.session.invalid.get(opened.file)
        message = error or " ".join(notes) or (opened.blocked and f"Read-only: {opened.blocked}.")
        tone = "wb-error" if error else "wb-warning"
        self._status.value = tag("p", f"wb-note {tone}", self.session.short(message)) if message else ""


DESTINATIONS = [Destination("editor", "Files", "Tools", 80, EditorPage, "files")]
