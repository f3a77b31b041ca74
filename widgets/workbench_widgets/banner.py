"""The message above the page, which lasts only as long as what it speaks of."""

from collections.abc import Callable

from workbench_widgets.markup import Markup, action, tag
from workbench_widgets.parts import View
from workbench_widgets.session import Session

__all__ = ["Banner"]


class Banner(View):
    """Shows a complaint until the user's next step, and a success, with Undo, until a new edit or another page."""

    def __init__(self, session: Session, undo: Callable[[str], object]) -> None:
        # Private, since a conflict can quote a file's text.
        super().__init__("wb-messages", private=True, close=lambda _: self.clear(), undo=undo)
        self._session = session
        self._is_success = self._had_edits = False
        session.on("message", self.say)
        session.on("moved on", self._drop_complaint)
        session.on("draft", self._drop_success)

    def say(self, tone: str, message: str, extra: Markup | None = None) -> None:
        self._is_success, self._had_edits = tone == "success", bool(self._session.edits)
        close = action("close", None, "wb-link", "×", aria_label="Dismiss")
        body = tag("span", "wb-grow", self._session.short(message))
        self.draw(tag("div", f"wb-note wb-{tone}", body, extra, close, role="alert"))

    def clear(self) -> None:
        if self.html:
            self.draw("")

    def _drop_complaint(self) -> None:
        if not self._is_success:
            self.clear()

    def _drop_success(self) -> None:
        if self._is_success and self._session.edits and not self._had_edits:
            self.clear()
