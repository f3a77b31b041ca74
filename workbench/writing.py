"""The one write path: requests, staged and checked, then a diff, the journal and undo."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import UNSET

from workbench.change import ApplyFix, Perform, Plan, Request, SetText
from workbench.errors import ConflictError, WorkbenchError
from workbench.files.journal import Entry, Journal
from workbench.files.keys import parse_key
from workbench.files.masking import mask_key
from workbench.files.workspace import Workspace
from workbench.models import FileDiff, HistoryEntry, Outcome
from workbench.settings.findings import fix_for
from workbench.staging import Staging
from workbench.text_editing import stage_text

if TYPE_CHECKING:
    from workbench.computer import Computer

__all__ = ["Writer"]

_TITLE_PARTS = 3


class Writer:
    """Plans, applies and undoes changes to one home."""

    def __init__(self, computer: "Computer") -> None:
        self._computer = computer
        self._journal = Journal(computer.home)

    def plan(self, requests: list[Request]) -> Plan:
        return self._stage(requests)[0]

    def apply(self, plan: Plan) -> Outcome:
        with self._journal.locked() as recovered:
            fresh, staging = self._stage(plan.requests)
            if unreviewed := [risk for risk in fresh.risks if risk not in plan.risks]:
                raise ConflictError(f"The files changed after the review. {unreviewed[0]} Nothing was written.")
            # A feature's action says what to do but not what it saw, so it is held to the lines that were reviewed.
            if any(isinstance(each, Perform) for each in plan.requests) and _changed_lines(fresh) != _changed_lines(
                plan
            ):
                raise ConflictError(
                    "The files changed after the review, so it would now do something else. Nothing was written."
                )
            rewrites = staging.files.rewrites()
            commit = partial(self._journal.commit, fresh.title, rewrites, staging.swaps)
            entry = self._write(staging, commit) if fresh.files else None
        notes = [f"An interrupted save was taken back first: {recovered.title}."] if recovered else []
        return Outcome(_history_entry(entry) if entry else None, [*notes, *fresh.notes])

    def history(self, limit: int) -> list[HistoryEntry]:
        return [_history_entry(entry) for entry in islice(self._journal.entries(), limit)]

    def undo_plan(self, entry_id: str | None) -> Plan:
        entry = self._undoable(entry_id)
        files, notes = self._journal.stage_undo(entry)
        swaps = [FileDiff(each.path, each.diff()) for each in entry.swaps]
        return Plan(f"Undo: {entry.title}", [], [*_diffs(files), *swaps], notes, self._deletions(files))

    def undo(self, entry_id: str | None) -> Outcome:
        with self._journal.locked() as recovered:
            if recovered and entry_id in {None, recovered.id}:
                return Outcome(_history_entry(recovered), [])
            entry, staging = self._undoable(entry_id), Staging(self._computer, [])
            staging.files, notes = self._journal.stage_undo(entry)
            self._write(staging, lambda: self._journal.undo(entry, staging.files))
        return Outcome(_history_entry(entry), notes)

    def _undoable(self, entry_id: str | None) -> Entry:
        for entry in self._journal.entries():
            if entry.state != "undone" and entry_id in {None, entry.id}:
                return entry
        raise WorkbenchError(f"There is no change {entry_id} to undo." if entry_id else "There is nothing to undo.")

    def _deletions(self, files: Workspace) -> list[str]:
        return [*dict.fromkeys(risk for feature in self._computer.features() for risk in feature.deletions(files))]

    def _write(self, staging: Staging, write: Callable[[], Entry]) -> Entry:
        features, rewrites = self._computer.features(), staging.files.rewrites()
        for agent in staging.agents():
            if reason := agent.busy(staging.home):
                raise WorkbenchError(reason)
        for feature in features:
            feature.before_write(rewrites)
        entry = write()
        for feature in features:
            feature.after_write(rewrites)
        return entry

    def _stage(self, requests: list[Request]) -> tuple[Plan, Staging]:
        staging = Staging(self._computer, requests)
        staged = [self._stage_one(request, staging) for request in requests]
        staging.check()
        for feature in self._computer.features():
            feature.review(staging)
        notes = [*staging.notes, *self._journal.undo_limits(staging.files.rewrites())]
        titles = [*dict.fromkeys(title for _, title in staged)]
        more = f" and {len(titles) - _TITLE_PARTS} more" if titles[_TITLE_PARTS:] else ""
        plan = Plan(
            title="; ".join(titles[:_TITLE_PARTS]) + more,
            requests=[request for request, _ in staged],
            files=[*_diffs(staging.files), *(FileDiff(str(each.path), each.diff()) for each in staging.swaps)],
            notes=[*dict.fromkeys(notes)],
            risks=[*dict.fromkeys([*staging.risks, *self._deletions(staging.files)])],
            follow_ups=staging.follow_ups,
        )
        return plan, staging

    def _stage_one(self, request: Request, staging: Staging) -> tuple[Request, str]:
        if isinstance(request, SetText):
            return stage_text(self._computer, staging.files, request), f"Edit {Path(request.file).name}"
        if isinstance(request, Perform):
            features = (each for each in self._computer.features() if each.name == request.feature)
            stage = getattr(next(features, None), f"stage_{request.action}", None)
            if stage is None:
                raise WorkbenchError(f"There is no action {request.feature}.{request.action}.")
            return request, stage(staging, **request.arguments)
        name = self._computer.agent(request.agent).name
        if isinstance(request, ApplyFix):
            fix = fix_for(staging.stack(request.agent), request.finding)
            if fix is None:
                raise ConflictError("That finding has no fix, or its file has changed since. Nothing was written.")
            fix.stage(staging.files)
            return request, f"{name}: {fix.label[0].lower()}{fix.label[1:]}"
        verb = "unset" if request.value is UNSET else "set"
        return staging.set_value(request), f"{name}: {verb} {mask_key(parse_key(request.key))}"


def _diffs(files: Workspace) -> list[FileDiff]:
    return [FileDiff(str(rewrite.file), rewrite.diff()) for rewrite in files.rewrites()]


def _changed_lines(plan: Plan) -> list[str]:
    return [line for each in plan.files for line in each.diff.split("\n") if line.startswith(("+", "-"))]


def _history_entry(entry: Entry) -> HistoryEntry:
    files = entry.paths
    if entry.state in ("applied", "undone"):
        return HistoryEntry(entry.id, entry.time, entry.title, files, entry.state)
    return HistoryEntry(entry.id, entry.time, entry.title, files, "interrupted")
