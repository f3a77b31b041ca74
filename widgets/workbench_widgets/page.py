"""What all pages have in common."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets

from workbench import Workbench
from workbench_widgets.markup import Markup, fold, join, tag
from workbench_widgets.parts import STATIC, box, text
from workbench_widgets.saving import Saving
from workbench_widgets.session import Session

__all__ = ["Page", "heading", "stylesheet"]


def stylesheet() -> widgets.HTML:
    return text("wb-hidden", f"<style>{(STATIC / 'style.css').read_text(encoding='utf-8')}</style>")


def heading(title: str, subtitle: object, about: Sequence[str]) -> Markup:
    lines = tag("ul", "", *(tag("li", "", line) for line in about))
    how = bool(about) and tag("div", "wb-how", fold("How this works", lines, is_open=True))
    return join([tag("h1", "", title), tag("p", "wb-muted", subtitle), how])


class Page(widgets.Box):
    """A page of the window. Given a Workbench instead of a window's Session, it stands alone."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__()
        self.session = owner if isinstance(owner, Session) else Session(owner)
        self.body = box("wb-page")
        self._alone = not isinstance(owner, Session)
        self.children = [self.body]

    def start(self, *parts: widgets.Widget) -> None:
        """Lay out the page. Subclasses call it last in `__init__`."""
        self.body.children = parts
        if self._alone:
            saving = Saving(self.session)
            self.children = [stylesheet(), saving.message, box("wb-content", self.body), saving.bar, saving.review]
            self._dom_classes = ["wb", "wb-alone"]
            self.session.on("files", self.refresh)
            self.session.on("workbench", self.refresh)
            self.session.on("navigate", lambda _, target=None: self.refresh(target))
            self.session.guard(self.refresh)()

    @property
    def workbench(self) -> Workbench:
        return self.session.workbench

    @property
    def in_window(self) -> bool:
        """Whether there are other pages to go to."""
        return not self._alone

    def refresh(self, target: Any = None) -> None:
        """Show things as they are now, and bring `target` into view if one is given."""
        raise NotImplementedError

    def leave(self) -> None:
        """Stop any work that only matters while the page is shown."""
