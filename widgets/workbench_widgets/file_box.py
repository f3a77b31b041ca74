"""A text box over one file, whose edits join the window's pending changes."""

from collections.abc import Callable

from workbench.core.change import SetText
from workbench.core.records import FileText
from workbench_widgets.draft import Edit
from workbench_widgets.markup import tag
from workbench_widgets.parts import PrivateInput, View, box, dispose
from workbench_widgets.reveal import for_file
from workbench_widgets.session import Session

__all__ = ["FileBox"]


class FileBox:
    """Edits one file as text. `on_text` is told the text when a file opens and as it is typed."""

    def __init__(self, session: Session, on_text: Callable[[str], object] = bool) -> None:
        self._session = session
        self._on_text = on_text
        self._opened: FileText | None = None
        self._seen: str | None = None
        """The version of the file that the text in the box was made from."""
        self._status = View(private=True)
        self._holder = box("wb-editor")
        self.input: PrivateInput | None = None
        self.widget = box("wb-form", self._status, self._holder)
        session.on("draft", self._show_status)

    def open(self, file: str | None) -> str | None:
        """Show a file with its pending edit, or nothing. Returns its full path."""
        session, before, self._opened = self._session, self._opened, None
        try:
            self._opened = session.workbench.source.read_file(file) if file else None
        finally:
            self._fill(before)
        return self._opened.file if self._opened else None

    def _fill(self, before: FileText | None) -> None:
        session, opened, replaced = self._session, self._opened, self._holder.children
        if opened is None:
            self.input, self._holder.children = None, []
        else:
            edit = session.edits.get(opened.file)
            if edit and edit.request and edit.request.seen != opened.seen:
                session.edits.check()
            pending = edit.request if edit and isinstance(edit.request, SetText) else opened
            self._seen = pending.seen
            is_same_file = before and (before.file, before.blocked) == (opened.file, opened.blocked)
            # A box that already shows this text stays, with its caret and whatever is being typed.
            if not (self.input and is_same_file and self.input.content == pending.text):
                on_input = session.guard(self._on_input)
                self.input = PrivateInput(
                    "file", pending.text, on_input, label=opened.file, disabled=bool(opened.blocked)
                )
            self._holder.children = [self.input, *for_file(session, opened)]
            self._on_text(pending.text)
        dispose(widget for widget in replaced if widget is not self.input)
        self._show_status()

    def _on_input(self, typed: str) -> None:
        session, opened = self._session, self._opened
        if opened is None:
            return
        if (typed, self._seen) == (opened.text, opened.seen):
            session.edits.take_back(opened.file)
        else:
            request = SetText(opened.file, typed, self._seen)
            edit = Edit(request, session.short(opened.file), ("editor", opened.file), opened.file)
            session.edits.put(opened.file, edit)
        self._on_text(typed)

    def _show_status(self) -> None:
        opened = self._opened
        edit = self._session.edits.get(opened.file) if opened else None
        if edit and edit.error:
            tone, message = "wb-error", edit.problem
        else:
            read_only = opened and opened.blocked and f"Read-only: {opened.blocked}."
            tone, message = "wb-warning", " ".join(edit.notes) if edit else read_only or ""
        html = tag("p", f"wb-note {tone}", self._session.short(message)) if message else ""
        if html != self._status.html:
            self._status.draw(html)
