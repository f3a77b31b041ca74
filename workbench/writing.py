"""The one write path: requests, checked and staged, then a diff, the journal and undo."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from msgspec import UNSET, structs

from workbench.agents.contract import Agent
from workbench.change import ApplyFix, Plan, Request, SetText, SetValue
from workbench.errors import ConflictError, FileError, WorkbenchError
from workbench.files import disk
from workbench.files.document import Document, syntax_of
from workbench.files.journal import Entry, Journal
from workbench.files.keys import digest, parse_key
from workbench.files.masking import mask_document, mask_key, unmask_text
from workbench.files.spans import BOM, newline_of
from workbench.files.workspace import Workspace, text_of
from workbench.home import Home
from workbench.models import FileDiff, FileText, HistoryEntry, Outcome
from workbench.settings import editing, guard
from workbench.settings.findings import fix_for
from workbench.settings.layers import load_stack
from workbench.settings.targets import scopes_of

__all__ = ["Writer"]

_TITLE_PARTS = 3


class Writer:
    """Plans, applies and undoes changes to one home."""

    def __init__(self, home: Home, agents: Callable[[], Sequence[Agent]], find: Callable[[str], Agent]) -> None:
        self._home = home
        self._agents = agents
        self._find = find
        self._journal = Journal(home)

    def plan(self, requests: list[Request]) -> Plan:
        return self._stage(requests)[0]

    def apply(self, plan: Plan) -> Outcome:
        with self._journal.locked() as recovered:
            fresh, files = self._stage(plan.requests)
            if unreviewed := [risk for risk in fresh.risks if risk not in plan.risks]:
                raise ConflictError(f"The files changed after the review. {unreviewed[0]} Nothing was written.")
            self._refuse_if_busy(files)
            entry = self._journal.commit(fresh.title, files.rewrites()) if fresh.files else None
        notes = [f"An interrupted save was taken back first: {recovered.title}."] if recovered else []
        return Outcome(_history_entry(entry) if entry else None, [*notes, *fresh.notes])

    def history(self, limit: int) -> list[HistoryEntry]:
        return [_history_entry(entry) for entry in islice(self._journal.entries(), limit)]

    def undo_plan(self, entry_id: str | None) -> Plan:
        entry = self._undoable(entry_id)
        files, notes = self._journal.stage_undo(entry)
        return Plan(f"Undo: {entry.title}", [], _diffs(files), notes, [])

    def undo(self, entry_id: str | None) -> Outcome:
        with self._journal.locked() as recovered:
            if recovered and entry_id in {None, recovered.id}:
                return Outcome(_history_entry(recovered), [])
            entry = self._undoable(entry_id)
            files, notes = self._journal.stage_undo(entry)
            self._refuse_if_busy(files)
            self._journal.undo(entry, files)
        return Outcome(_history_entry(entry), notes)

    def _undoable(self, entry_id: str | None) -> Entry:
        for entry in self._journal.entries():
            if entry.state != "undone" and entry_id in {None, entry.id}:
                return entry
        raise WorkbenchError(f"There is no change {entry_id} to undo." if entry_id else "There is nothing to undo.")

    def read_file(self, name: str) -> FileText:
        file, files = self._home.expand(name), Workspace()
        blocked = self._text_block(file, files)
        document = files.document(file)
        text = mask_document(document, numbered=True) if document else ""
        return FileText(str(file), text.removeprefix(BOM).replace("\r\n", "\n"), digest(text_of(document)), blocked)

    def _stage(self, requests: list[Request]) -> tuple[Plan, Workspace]:
        files = Workspace()
        staged = [self._stage_one(request, files) for request in requests]
        edited = [rewrite.file for rewrite in files.rewrites()]
        for file in edited:
            self._refuse_escape(file)
            disk.check_writable(file)
        notes, risks = [], []
        named = [self._find(request.agent) for request in requests if not isinstance(request, SetText)]
        by_text = self._owners(files) if any(isinstance(request, SetText) for request in requests) else []
        for agent in dict.fromkeys([*named, *by_text]):
            before, after = (load_stack(agent, self._home, each) for each in (files.original(), files))
            guard.refuse_new_problems(before, after, {disk.real_path(file) for file in edited})
            risks += guard.loosened(before, after)
            for request, _ in staged:
                if isinstance(request, SetValue) and request.agent == agent.id:
                    notes += editing.notes_on(after, request)
        notes += self._journal.undo_limits(files.rewrites())
        titles = [*dict.fromkeys(title for _, title in staged)]
        more = f" and {len(titles) - _TITLE_PARTS} more" if titles[_TITLE_PARTS:] else ""
        title = "; ".join(titles[:_TITLE_PARTS]) + more
        return Plan(title, [request for request, _ in staged], _diffs(files), [*dict.fromkeys(notes)], risks), files

    def _stage_one(self, request: Request, files: Workspace) -> tuple[Request, str]:
        if isinstance(request, SetText):
            return self._stage_text(request, files), f"Edit {Path(request.file).name}"
        stack = load_stack(self._find(request.agent), self._home, files)
        if isinstance(request, ApplyFix):
            fix = fix_for(stack, request.finding)
            if fix is None:
                raise ConflictError("That finding has no fix, or its file has changed since. Nothing was written.")
            fix.stage(files)
            return request, f"{stack.agent.name}: {fix.label[0].lower()}{fix.label[1:]}"
        verb = "unset" if request.value is UNSET else "set"
        return editing.stage_value(
            stack, files, request
        ), f"{stack.agent.name}: {verb} {mask_key(parse_key(request.key))}"

    def _stage_text(self, request: SetText, files: Workspace) -> SetText:
        file = self._home.expand(request.file)
        if blocked := self._text_block(file, files):
            raise FileError(file, f"cannot be changed here: {blocked}")
        existing = files.document(file)
        seen = digest(text_of(existing))
        if request.seen not in {None, seen}:
            raise ConflictError(f"{file} was changed by someone else after you opened it. Nothing was written.")
        original = existing or Document(str(file), "", syntax_of(file))
        text = _with_traits_of(original.text, unmask_text(request.text, original))
        if existing or text:
            files.set_text(file, text, private=not self._in_project(file))
        return structs.replace(request, seen=seen)

    def _text_block(self, file: Path, files: Workspace) -> str | None:
        """Why a file may be read but not written. One that is no settings or Markdown file is refused."""
        for agent in self._agents():
            stack = load_stack(agent, self._home, files)
            for spec in (layer.spec for layer in stack.layers if layer.spec.file == file):
                is_ours = spec.scope in scopes_of(stack) or not self._is_system_wide(file)
                return spec.locked or (None if is_ours else "it is managed for the whole computer")
        is_reachable = self._in_project(file) or not self._is_system_wide(file)
        is_listed = any(file in agent.text_files(self._home) for agent in self._agents())
        if is_listed or (file.suffix.lower() == ".md" and ".." not in file.parts and is_reachable):
            self._refuse_escape(file)
            return None
        raise FileError(file, "is neither an agent's settings file nor a Markdown file in this home or project")

    def _is_system_wide(self, file: Path) -> bool:
        return not file.is_relative_to(self._home.path)

    def _in_project(self, file: Path) -> bool:
        roots = filter(None, (self._home.project_root, self._home.main_repository))
        return any(file.is_relative_to(root) and not self._home.path.is_relative_to(root) for root in roots)

    def _refuse_escape(self, file: Path) -> None:
        """A repository is someone else's text: a link in it must not steer a write to the user's own files."""
        target = disk.real_path(file)
        if self._in_project(file) and (not self._in_project(target) or ".git" in target.parts):
            raise FileError(file, f"links out of the project's files, to {target}. Edit that file directly")

    def _owners(self, files: Workspace) -> list[Agent]:
        edited = {disk.real_path(rewrite.file) for rewrite in files.rewrites()}
        return [
            agent
            for agent in self._agents()
            if any(spec.file and disk.real_path(spec.file) in edited for spec in agent.layers(self._home, files))
        ]

    def _refuse_if_busy(self, files: Workspace) -> None:
        for agent in self._owners(files):
            if reason := agent.busy(self._home):
                raise WorkbenchError(reason)


def _with_traits_of(original: str, edited: str) -> str:
    """A browser's text box knows no byte-order mark and no carriage return, so put them back."""
    if "\r" not in edited and "\r\n" in original:
        endings = {line.removesuffix("\r"): line[len(line.removesuffix("\r")) :] for line in original.split("\n")[:-1]}
        *lines, last = edited.split("\n")
        usual = newline_of(original).removesuffix("\n")
        edited = "".join(line + endings.get(line, usual) + "\n" for line in lines) + last
    return BOM + edited.removeprefix(BOM) if original.startswith(BOM) else edited


def _diffs(files: Workspace) -> list[FileDiff]:
    return [FileDiff(str(rewrite.file), rewrite.diff()) for rewrite in files.rewrites()]


def _history_entry(entry: Entry) -> HistoryEntry:
    files = [reversal.file for reversal in entry.files]
    if entry.state in ("applied", "undone"):
        return HistoryEntry(entry.id, entry.time, entry.title, files, entry.state)
    return HistoryEntry(entry.id, entry.time, entry.title, files, "interrupted")
