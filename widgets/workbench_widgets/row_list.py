"""Rows of settings that can be drawn again while someone types in one of them."""

from collections.abc import Callable, Sequence

import ipywidgets as widgets

from workbench.core.records import Setting
from workbench_widgets.parts import box, dispose, show
from workbench_widgets.row import Row
from workbench_widgets.session import Session

__all__ = ["RowList"]


class RowList:
    """Gives each key a frame that stays in its place when its row is replaced or goes.

    The browser builds anew every child of a box from the first one that differs, which takes the caret and any
    unsent text from the rows below it.
    """

    def __init__(self, session: Session, unmet: Callable[[Setting], str | None] = lambda _: None) -> None:
        """`unmet` tells what a setting needs of another one before it applies."""
        self._session, self._unmet = session, unmet
        self._frames: dict[str, widgets.Box] = {}
        self.rows: dict[str, Row] = {}
        self.widget = box("wb-card")
        session.on("draft", self._follow_draft)

    def draw(self, settings: Sequence[Setting]) -> None:
        before, keys = self._frames, [setting.key for setting in settings]
        frames = before | {key: box("") for key in keys if key not in before}
        if self.rows.keys().isdisjoint(keys) or [key for key in frames if key in keys] != keys:
            frames = {key: frames[key] for key in keys}
        self.rows = {setting.key: self._row_for(setting, frames[setting.key]) for setting in settings}
        self._frames, self.widget.children = frames, [*frames.values()]
        for key, frame in frames.items():
            show(frame, visible=key in self.rows)
            if key not in self.rows:
                gone, frame.children = frame.children, []
                frame.remove_class("wb-row")
                dispose(gone)
        dispose(frame for key, frame in before.items() if key not in frames)

    def _row_for(self, setting: Setting, frame: widgets.Box) -> Row:
        row = self.rows.get(setting.key)
        if row and row.carry_on(setting):
            row.follow(self._unmet(setting))
            return row
        return Row(self._session, setting, self._unmet(setting), frame)

    def _follow_draft(self) -> None:
        for row in self.rows.values():
            row.follow(self._unmet(row.setting))
