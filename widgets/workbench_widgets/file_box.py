"""A text box over one file, whose edits join the window's pending changes."""

from collections.abc import Callable

from workbench import WorkbenchError
from workbench.change import SetText
from workbench.models import FileText
from workbench_widgets.markup import tag
from workbench_widgets.parts import PrivateInput, box, dispose, text
from workbench_widgets.session import Session

__all__ = ["FileBox"]


class FileBox:
    """`on_text` is told the text when a file opens and as it is typed."""

    def __init__(self, session: Session, on_text: Callable[[str], object] = bool) -> None:
        self._session = session
        self._on_text = on_text
        self._status = text("")
        self._holder = box("wb-editor")
        self.input: PrivateInput | None = None
        self.widget = box("wb-form", self._status, self._holder)

    def open(self, file: str | None) -> str | None:
        """Show a file, or nothing. Returns its full path."""
        session = self._session
        replaced, self._holder.children, self.input, self._status.value = self._holder.children, [], None, ""
        dispose(replaced)
        if file is None:
            return None
        opened = session.workbench.source.read_file(file)
        is_edited = opened.file in session.draft or opened.file in session.invalid
        opened, typed = session.typed[opened.file] if is_edited else (opened, opened.text)
        on_input = session.guard(lambda typed: self._on_input(opened, typed))
        self.input = PrivateInput("file", typed, on_input, label=opened.file, disabled=bool(opened.blocked))
        self._holder.children = [self.input]
        self._show_status(opened, [])
        self._on_text(typed)
        return opened.file

    def _on_input(self, opened: FileText, typed: str) -> None:
        session, notes = self._session, []
        session.typed[opened.file] = opened, typed
        try:
            if typed == opened.text:
                session.unstage(opened.file)
            else:
                notes = session.stage(opened.file, SetText(opened.file, typed, opened.seen))
        except WorkbenchError as error:
            session.unstage(opened.file, str(error))
        self._show_status(opened, notes)
        self._on_text(typed)

    def _show_status(self, opened: FileText, notes: list[str]) -> None:
        error = self._session.invalid.get(opened.file)
        message = error or " ".join(notes) or (opened.blocked and f"Read-only: {opened.blocked}.")
        tone = "wb-error" if error else "wb-warning"
        self._status.value = tag("p", f"wb-note {tone}", self._session.short(message)) if message else ""
