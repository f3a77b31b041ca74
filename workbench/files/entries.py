"""The journal's folder: one small file per change, with the folders and secrets that its undo needs."""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.records import read_record
from workbench.files.reversal import Reversal
from workbench.files.swaps import Swapped
from workbench.home import Home
from workbench.vault import Vault

__all__ = ["FORMAT_VERSION", "Entries", "Entry"]

FORMAT_VERSION = 1
_FOLDER = "journal"
_ID = re.compile(r"\d{8,}-\w+")
_LOCK_SECONDS = 15

State = Literal["writing", "applied", "undoing", "undone"]


class Entry(Struct):
    """One change. It stays `writing` or `undoing` only if it was cut short."""

    version: int
    id: str
    time: datetime
    title: str
    state: State
    files: list[Reversal]
    has_secrets: bool
    swaps: list[Swapped] = []

    @property
    def interrupted(self) -> bool:
        return self.state in {"writing", "undoing"}

    @property
    def paths(self) -> list[str]:
        return [*(each.file for each in self.files), *(each.path for each in self.swaps)]


class Entries:
    """Only the user can read the folder.

    A marker names the change in hand from before its first write until after its last, so that whoever takes the lock
    next can finish what a dead process began.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self.vault = Vault(home)
        self._folder = home.data / _FOLDER
        self._marker = self._folder / "in-progress"
        self._held_secrets = self._folder / "in-progress.secrets"

    def ids(self) -> list[str]:
        """Newest first."""
        return [file.stem for file in reversed(disk.files_in(self._folder, "*.json")) if _ID.fullmatch(file.stem)]

    def new_id(self) -> str:
        number = max((int(each.partition("-")[0]) for each in self.ids()), default=0) + 1
        return f"{number:08}-{uuid.uuid4().hex[:8]}"

    def file(self, entry_id: str) -> Path:
        return self._folder / f"{entry_id}.json"

    def get(self, entry_id: str) -> Entry | None:
        return read_record(self.file(entry_id), Entry, FORMAT_VERSION)

    def save(self, entry: Entry, state: State) -> None:
        entry.state = state
        disk.write_whole(self.file(entry.id), msgspec.json.encode(entry))

    def last_write(self) -> int | None:
        """Moves whenever anyone saves or undoes."""
        return self._folder.stat().st_mtime_ns if disk.exists(self._folder) else None

    @contextmanager
    def lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        file = self._home.private_folder(_FOLDER) / "lock"
        try:
            held = FileLock(file, timeout=_LOCK_SECONDS).acquire()
        except Timeout:
            raise WorkbenchError("Another workbench is saving. Try again in a moment.") from None
        except OSError as error:
            raise FileError(file, f"cannot be opened: {error.strerror}") from None
        with held:
            yield

    def sweep(self) -> None:
        for scratch in disk.files_in(self._folder, ".*.tmp"):
            disk.write_text(scratch, None)

    @property
    def unfinished(self) -> bool:
        """Whether a change is being written, or was cut short."""
        return disk.exists(self._marker)

    def mark(self, entry_id: str) -> None:
        disk.write_text(self._marker, entry_id)

    def unmark(self) -> None:
        self.release_secrets()
        disk.write_text(self._marker, None)

    def marked_id(self) -> str:
        marked = disk.read_text(self._marker) or ""
        return marked if _ID.fullmatch(marked) else "none"

    def interrupted(self) -> Entry | None:
        """Waits for a save that is under way."""
        with suppress(WorkbenchError):
            if self.unfinished:
                # Once we have the lock, nobody is still at work on it.
                with self.lock():
                    entry = self.get(self.marked_id())
                return entry if entry and entry.interrupted else None
        return None

    def keep_secrets(self, entry: Entry, secrets: list[str]) -> None:
        """Those of the marked change. With no keyring a crash would lose them, so a file has them until it is over."""
        self.vault.put(f"undo/{entry.id}", json.dumps(secrets))
        if not self.vault.persistent:
            disk.write_text(self._held_secrets, json.dumps(secrets))

    def release_secrets(self) -> None:
        disk.write_text(self._held_secrets, None)

    def secrets(self, entry: Entry) -> list[str] | None:
        """None if there are none, or they are lost."""
        held = disk.read_text(self._held_secrets) if entry.id == self.marked_id() else None
        stored = held or (entry.has_secrets and self.vault.get(f"undo/{entry.id}"))
        return json.loads(stored) if stored else None

    def kept(self, entry_id: str) -> Path:
        """Where the folders and links that a change replaced wait for its undo."""
        return self._folder / f"{entry_id}.kept"

    def drop_kept(self, entry_id: str, *, secrets: bool) -> None:
        if secrets:
            self.vault.delete(f"undo/{entry_id}")
        shutil.rmtree(self.kept(entry_id), ignore_errors=True)
