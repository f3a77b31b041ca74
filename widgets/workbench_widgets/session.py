"""What the pages of one window share: the workbench, the scope, and edits not yet saved."""

import logging
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Literal, ParamSpec

from workbench import Workbench, WorkbenchError
from workbench.change import Change, Request
from workbench.errors import message_of
from workbench.models import FileText
from workbench.monitor.kernel import ACTIONS

__all__ = ["Event", "Session"]

Event = Literal["busy", "draft", "files", "hosts", "message", "navigate", "review", "workbench"]
Arguments = ParamSpec("Arguments")

_log = logging.getLogger("workbench")


class Session:
    """Pages tell one another things only through its events."""

    def __init__(self, workbench: Workbench) -> None:
        self.workbench = self.first = workbench
        self.context = workbench.context
        self.local = workbench if workbench.can("hosts") else None
        """This computer as it was last shown, which holds the saved hosts."""
        self.scope = "user"
        self.changed_only = False
        self.draft: dict[Hashable, Request] = {}
        self.invalid: dict[Hashable, str] = {}
        """Rows whose input cannot be saved, with the reason."""
        self.typed: dict[str, tuple[FileText, str]] = {}
        """For each file being edited as text: how it was opened, and what its box holds."""
        self._running = 0
        self._listeners: list[tuple[Event, Callable[..., object]]] = []

    def on(self, event: Event, listener: Callable[..., object]) -> None:
        self._listeners.append((event, listener))

    def forget_listeners(self, keep: int) -> None:
        """Drop those added after the first `keep`, whose pages are gone."""
        del self._listeners[keep:]

    @property
    def listener_count(self) -> int:
        return len(self._listeners)

    def emit(self, event: Event, *arguments: Any) -> None:
        for wanted, listener in [*self._listeners]:
            if wanted == event:
                listener(*arguments)

    def guard(self, callback: Callable[Arguments, object]) -> Callable[Arguments, None]:
        """Show that a callback is at work, and its error, which the kernel would only write to a log."""
        action = getattr(callback, "__qualname__", "callback").partition(".<locals>")[0].replace("._", ".")

        @wraps(callback)
        def guarded(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
            self._running += 1
            if self._running == 1:
                self.emit("busy", True)  # noqa: FBT003
            try:
                with ACTIONS.timed(action):
                    callback(*arguments, **named)
            except (WorkbenchError, OSError) as error:
                self.emit("message", "error", message_of(error))
            except Exception as error:  # noqa: BLE001
                _log.exception("A callback failed")
                self.emit("message", "error", f"Something went wrong ({type(error).__name__}). Jupyter's log has more.")
            finally:
                self._running -= 1
                if not self._running:
                    self.emit("busy", False)  # noqa: FBT003

        return guarded

    def short(self, text: str) -> str:
        """Text with the home folder written as `~`."""
        return text.replace(self.context.home + "/", "~/").replace(self.context.home + "\\", "~\\")

    def refuse_if_pending(self) -> None:
        if self.draft or self.invalid:
            raise WorkbenchError("Save or discard the pending changes first.")

    def switch_to(self, workbench: Workbench) -> None:
        self.refuse_if_pending()
        context = workbench.context
        if context.host != self.context.host:
            # The same path is another file there.
            self.typed.clear()
        self.workbench, self.context = workbench, context
        if workbench.can("hosts"):
            self.local = workbench
        self.emit("workbench")

    def stage(self, place: Hashable, request: Request) -> list[str]:
        """Add an edit to the draft if it could be saved, and return what there is to say about it."""
        others = [each for key, each in self.draft.items() if key != place]
        change = self.workbench.change([*others, request])
        said_already = self.workbench.change(others).notes if others and change.notes else []
        self.draft[place] = change.plan.requests[-1]
        self.invalid.pop(place, None)
        self.emit("draft")
        return [note for note in change.notes if note not in said_already]

    def unstage(self, place: Hashable, error: str | None = None) -> None:
        self.draft.pop(place, None)
        self.invalid.pop(place, None)
        if error:
            self.invalid[place] = error
        self.emit("draft")

    def pending(self) -> Change:
        return self.workbench.change(self.draft.values())

    def discard(self) -> None:
        self.draft.clear()
        self.invalid.clear()
        self.emit("draft")
        self.emit("files")
