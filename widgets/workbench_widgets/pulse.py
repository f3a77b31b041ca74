"""Repeat some work for as long as someone is looking."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

import anywidget
import traitlets

from workbench_widgets.background import kernel_loop
from workbench_widgets.parts import STATIC
from workbench_widgets.session import Session

__all__ = ["Pulse"]

Result = TypeVar("Result")


class Pulse(anywidget.AnyWidget):
    """Repeats work at the browser's pace, so it stops when the page is left, the cell is rerun or the tab closes.

    `work` runs in a thread and must not touch widgets; `then` runs back on the loop.
    """

    _esm = (STATIC / "pulse.js").read_text(encoding="utf-8")
    seconds = traitlets.Float().tag(sync=True)

    def __init__(
        self, session: Session, seconds: float, work: Callable[[], Result], then: Callable[[Result], object]
    ) -> None:
        super().__init__(seconds=seconds, _dom_classes=["wb-pulse"])
        self._session, self._work, self._then = session, work, session.guard(then, self)
        self._is_busy = self._is_due = False
        self.on_msg(lambda *_: self.beat())

    def beat(self) -> None:
        if self._is_busy:
            self._is_due = True
            return
        if (loop := kernel_loop()) is None:
            self._then(self._work())
            return
        self._is_busy, self._is_due = True, False
        loop.run_in_executor(None, self._work).add_done_callback(self._finish)

    def _finish(self, future: "asyncio.Future[Any]") -> None:
        self._is_busy = False
        if future.exception():
            self._session.guard(future.result, self)()
        else:
            self._then(future.result())
        self.beat() if self._is_due else self.send({})
