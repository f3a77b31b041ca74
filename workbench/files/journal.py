"""Write several files as one step, and remember how to take it back."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from workbench.errors import ConflictError, FileError, WorkbenchError
from workbench.files import disk
from workbench.files.reversal import Reversal, reversal_of, stage_reversals
from workbench.files.swaps import Swap, Swapped
from workbench.files.workspace import Rewrite, Workspace, text_of
from workbench.home import Home
from workbench.vault import Vault

__all__ = ["Entry", "Journal"]

FORMAT_VERSION = 1
_FOLDER = "journal"
# Names the entry being written, so that finding an interrupted one needs no search.
_IN_PROGRESS = "in-progress"
_LOCK_SECONDS = 15


class _Versioned(Struct):
    version: int


class Entry(_Versioned):
    """One change. It stays `writing` or `undoing` only if the process died midway."""

    id: str
    time: datetime
    title: str
    state: Literal["writing", "applied", "undoing", "undone"]
    files: list[Reversal]
    has_secrets: bool
    swaps: list[Swapped] = []

    @property
    def interrupted(self) -> bool:
        return self.state in {"writing", "undoing"}

    @property
    def paths(self) -> list[str]:
        return [*(each.file for each in self.files), *(each.path for each in self.swaps)]


class Journal:
    """One small file per change, in a folder that only the user can read."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._vault = Vault(home)

    def entries(self) -> Iterator[Entry]:
        """Newest first."""
        for file in sorted((self._home.data / _FOLDER).glob("[0-9]*.json"), reverse=True):
            text = disk.read_text(file) or ""
            try:
                if msgspec.json.decode(text, type=_Versioned).version > FORMAT_VERSION:
                    raise FileError(file, "was written by a newer Agent Workbench; upgrade to use it")
                yield msgspec.json.decode(text, type=Entry)
            except msgspec.DecodeError as error:
                raise FileError(file, f"is a damaged journal entry ({error}); delete it to go on") from None

    def undo_limits(self, rewrites: list[Rewrite]) -> list[str]:
        """What a review has to say about parts that will not be undoable."""
        return [
            f"{each.file}: there is no secure keyring to keep the secret that this replaces or removes, "
            "so that part cannot be undone once this kernel or command ends."
            for each in rewrites
            if reversal_of(each, []).needs_secrets and not self._vault.persistent
        ]

    @contextmanager
    def locked(self) -> Iterator[Entry | None]:
        """Keep other workbenches out. A change left half-written is taken back first, and yielded."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._home.private_folder(_FOLDER) / "lock", timeout=_LOCK_SECONDS)
        try:
            lock.acquire()
        except Timeout:
            raise WorkbenchError("Another workbench is saving. Try again in a moment.") from None
        try:
            yield self._recover()
        finally:
            lock.release()

    def _recover(self) -> Entry | None:
        entry = self.interrupted()
        if entry is None:
            return None
        try:
            self.undo(entry, self.stage_undo(entry)[0])
        except ConflictError:
            # It has been edited by hand since, so the files are as their owner wants them.
            self._save(entry, "applied")
            return None
        return entry

    def interrupted(self) -> Entry | None:
        marker = disk.read_text(self._home.data / _FOLDER / _IN_PROGRESS)
        return next((e for e in self.entries() if e.id == marker and e.interrupted), None) if marker else None

    def commit(self, title: str, rewrites: list[Rewrite], swaps: list[Swap]) -> Entry:
        """Write all of the files or none. Call it inside `locked`."""
        secrets: list[str] = []
        files = [reversal_of(each, secrets) for each in rewrites]
        names = (file.name for file in self._home.private_folder(_FOLDER).glob("[0-9]*.json"))
        number = max((int(name.partition("-")[0]) for name in names), default=0) + 1
        entry_id = f"{number:08}-{uuid.uuid4().hex[:8]}"
        entry = Entry(FORMAT_VERSION, entry_id, datetime.now(UTC), title, "writing", files, bool(secrets))
        try:
            entry.swaps = [swap.prepare(self._kept(entry) / str(index)) for index, swap in enumerate(swaps)]
        except WorkbenchError:
            self._clean_up(entry)
            raise
        if secrets:
            self._vault.put(f"undo/{entry.id}", json.dumps(secrets))
        self._save(entry, "writing")
        try:
            _write_all(
                rewrites, [(swap.carry_out, done.take_back) for swap, done in zip(swaps, entry.swaps, strict=True)]
            )
        except _RolledBackError as failure:
            disk.write_text(self._file(entry), None)
            self._clean_up(entry)
            raise failure.cause from None
        self._save(entry, "applied")
        return entry

    def stage_undo(self, entry: Entry) -> tuple[Workspace, list[str]]:
        """The files with a change taken back, and notes on what has to stay."""
        stored = self._vault.get(f"undo/{entry.id}") if entry.has_secrets else None
        files = Workspace()
        for swapped in entry.swaps:
            swapped.check()
        return files, stage_reversals(files, entry.files, json.loads(stored) if stored else None)

    def undo(self, entry: Entry, files: Workspace) -> Entry:
        """Write what `stage_undo` staged. Call it inside `locked`."""
        state = entry.state
        self._save(entry, "undoing")
        try:
            _write_all(files.rewrites(), [])
            # If one of these fails, the entry stays interrupted and the next undo finishes it.
            for swapped in reversed(entry.swaps):
                swapped.take_back()
        except _RolledBackError as failure:
            self._save(entry, state)
            raise failure.cause from None
        self._save(entry, "undone")
        self._clean_up(entry)
        return entry

    def _clean_up(self, entry: Entry) -> None:
        if entry.has_secrets:
            self._vault.delete(f"undo/{entry.id}")
        shutil.rmtree(self._kept(entry), ignore_errors=True)
        parts: list[Reversal | Swapped] = [*entry.files, *entry.swaps]
        for folder in sorted({folder for each in parts for folder in each.new_folders}, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()

    def _kept(self, entry: Entry) -> Path:
        """Where the folders and links that a change replaced wait for its undo."""
        return self._home.data / _FOLDER / f"{entry.id}.kept"

    def _file(self, entry: Entry) -> Path:
        return self._home.data / _FOLDER / f"{entry.id}.json"

    def _save(self, entry: Entry, state: Literal["writing", "applied", "undoing", "undone"]) -> None:
        entry.state = state
        marker = self._home.data / _FOLDER / _IN_PROGRESS
        if entry.interrupted:
            disk.write_text(marker, entry.id)
        disk.write_text(self._file(entry), msgspec.json.encode(entry).decode())
        if not entry.interrupted:
            disk.write_text(marker, None)


class _RolledBackError(Exception):
    """Writing failed, and every file is as it was."""

    def __init__(self, cause: BaseException) -> None:
        self.cause = cause


def _write_all(rewrites: list[Rewrite], swaps: list[tuple[Callable[[], None], Callable[[], None]]]) -> None:
    """Each swap is given as doing it and taking it back."""
    take_backs: list[Callable[[], None]] = []
    try:
        for each in rewrites:
            disk.check_writable(each.file)
        for each in rewrites:
            # Agents rewrite their own files and take no lock of ours, so look once more at the last moment.
            if disk.read_text(each.file) != text_of(each.before):
                raise ConflictError(f"{each.file} changed while it was being saved. Nothing was written.")
            disk.write_text(each.file, text_of(each.after), private=each.private)
            take_backs.append(partial(disk.write_text, each.file, text_of(each.before), private=each.private))
        for carry_out, take_back in swaps:
            carry_out()
            take_backs.append(take_back)
    except (WorkbenchError, KeyboardInterrupt) as error:
        for take_back in reversed(take_backs):
            take_back()
        raise _RolledBackError(error) from error
