"""A window's edits that are not yet saved. Each stays, valid or not, until it is saved or taken back."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from msgspec import structs

from workbench import ConflictError, WorkbenchError
from workbench.core.change import Change, Request, SetText, SetValue, Side
from workbench.errors import message_of
from workbench.hosts.records import HostError

__all__ = ["Edit", "Edits"]


@dataclass
class Edit:
    """What was entered in one row or text box, and what became of it."""

    request: SetValue | SetText | None
    """None while the input cannot be read as a value."""
    name: str = ""
    target: tuple[str, ...] = ()
    """Where it was made: the page, the key or file on it, and for a key the scope."""
    file: str | None = None
    entered: Any = None
    """What its control needs to show the input again as it was typed."""
    error: str | None = None
    is_conflict: bool = False
    notes: tuple[str, ...] = ()

    @property
    def problem(self) -> str:
        """What to say beside the control. Both sides of a conflict show in the bar, with the buttons to choose."""
        if self.is_conflict:
            return "This was saved differently after you began. Choose below which to keep."
        return (self.error or "").removeprefix(f"{self.file}: ")


class Edits:
    """Holds an Edit for each place. `plan` works requests out, and `on_change` is called after every change here."""

    def __init__(self, plan: Callable[[list[Request]], Change], on_change: Callable[[], object]) -> None:
        self._plan, self._on_change = plan, on_change
        self._edits: dict[Hashable, Edit] = {}

    def __bool__(self) -> bool:
        return bool(self._edits)

    def get(self, place: Hashable) -> Edit | None:
        return self._edits.get(place)

    @property
    def accepted(self) -> dict[Hashable, Request]:
        return {place: edit.request for place, edit in self._edits.items() if edit.request and not edit.error}

    @property
    def refused(self) -> dict[Hashable, Edit]:
        return {place: edit for place, edit in self._edits.items() if edit.error}

    def put(self, place: Hashable, edit: Edit) -> None:
        """Keep an edit, and find out whether it could be saved with the others."""
        self._edits.pop(place, None)
        others = [*self.accepted]
        self._edits[place] = edit
        try:
            change = self._sort_out(others)
            if change is not None and change.notes and not edit.error:
                said_already = self._try(others) if others else None
                old_notes = said_already.notes if isinstance(said_already, Change) else []
                edit.notes = tuple(note for note in change.notes if note not in old_notes)
        finally:
            self._on_change()

    def take_back(self, place: Hashable) -> None:
        self._edits.pop(place, None)
        # It may have been what stood in another edit's way.
        self.check() if self.refused else self._on_change()

    def forget(self, saved: Iterable[Request] | None = None) -> None:
        """Drop the edits that were saved, or all."""
        requests = [edit.request for edit in self._edits.values()] if saved is None else [*saved]
        self._edits = {place: edit for place, edit in self._edits.items() if edit.request not in requests}
        self._on_change()

    def check(self) -> Change | None:
        """Lay every edit over the files as they are now, and return the change that the accepted ones make."""
        change = self._sort_out([*self.accepted])
        self._on_change()
        return change

    def change(self) -> Change:
        """Return all the edits as one change. There is none while any of them is refused."""
        change = self.check()
        if first := next(iter(self.refused.values()), None):
            raise WorkbenchError(f"Nothing was saved. {first.name}: {first.problem}")
        return self._plan([]) if change is None else change

    def pick(self, edit: Edit, side: Side) -> None:
        """Settle a conflict, unless it is no longer the one that was shown."""
        shown = edit.error
        self.check()
        if edit.request is None or not edit.is_conflict:
            return
        if edit.error != shown:
            raise WorkbenchError(f"{edit.name} has changed again. Look once more.")
        edit.request, edit.entered = structs.replace(edit.request, prefer=side), None
        self.check()
        edit.request = structs.replace(edit.request, prefer=None)
        if not edit.error and not self._plan([edit.request]):
            self.forget([edit.request])
        if edit.is_conflict:
            raise WorkbenchError(
                "This host's workbench is too old to take a choice. Revert the edit and make it again."
            )

    def _sort_out(self, trusted: list[Hashable]) -> Change | None:
        """Accept what can be saved together. Each of the rest gets its own error, never that of another edit."""
        places = [place for place, edit in self._edits.items() if edit.request]
        for accepted in (places, trusted, []):
            outcome = self._try(accepted) if accepted else None
            if not isinstance(outcome, Exception):
                break
        change = outcome if isinstance(outcome, Change) else None
        for place in [place for place in places if place not in accepted]:
            outcome = self._try([*accepted, place])
            if isinstance(outcome, Change):
                accepted, change = [*accepted, place], outcome
            else:
                edit = self._edits[place]
                edit.error, edit.is_conflict = message_of(outcome), isinstance(outcome, ConflictError)
        return change

    def _try(self, places: list[Hashable]) -> Change | WorkbenchError | OSError:
        # Whole texts go first: a key can be laid over any text, but a text only over other lines.
        edits = sorted(map(self._edits.__getitem__, places), key=lambda edit: not isinstance(edit.request, SetText))
        try:
            change = self._plan([edit.request for edit in edits if edit.request])
        except HostError:
            raise
        except (WorkbenchError, OSError) as error:
            return error
        for edit, request in zip(edits, change.plan.requests, strict=True):
            if isinstance(request, SetValue | SetText):
                edit.request, edit.error, edit.is_conflict = request, None, False
        return change
