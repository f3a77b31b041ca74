"""A card that holds a short form while it is open."""

from collections.abc import Callable

import ipywidgets as widgets

from workbench_widgets.markup import tag
from workbench_widgets.parts import View, box, button, dispose, text
from workbench_widgets.session import Session

__all__ = ["FormCard"]


class FormCard:
    """Empty, and so unseen, until it is opened."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._title, self._fields = View(), box("wb-form")
        self.widget = box("wb-card wb-form-card", self._title, self._fields)

    def open(
        self, title: str, fields: dict[str, list[widgets.Widget]], verb: str, submit: Callable[[], object]
    ) -> None:
        """`fields` has the controls beside each label."""
        self.close()
        buttons = [button(verb, self._session.guard(submit), "wb-primary"), button("Cancel", self.close)]
        self._fields.children = [
            box("wb-form-line", text("wb-muted", tag("span", "", label)), *controls)
            for label, controls in (fields | {"": buttons}).items()
        ]
        self._title.draw(tag("b", "", title))
        self._title.reveal(".wb-form-card:has(.wb-form-line)")

    def close(self) -> None:
        discarded, self._fields.children = self._fields.children, ()
        self._title.draw("")
        dispose(discarded)
