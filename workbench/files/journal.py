"""Write several files as one step, and remember how to take it back."""

import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.keys import digest
from workbench.files.records import read_record
from workbench.files.reversal import Reversal, reversal_of, stage_reversals
from workbench.files.rewriting import put_back, write_all
from workbench.files.swaps import Swap, Swapped
from workbench.files.workspace import Rewrite, Workspace, text_of
from workbench.home import Home
from workbench.vault import Vault

__all__ = ["Done", "Entry", "Journal"]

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


class Done(NamedTuple):
    """What became of a change, and what its user should know."""

    entry: Entry
    notes: list[str]


class Journal:
    """One small file per change, in a folder that only the user can read.

    A marker names the change in hand from before its first write until after its last, `on_written` included,
    so that whoever takes the lock next can finish what a dead process began.
    """

    def __init__(self, home: Home, on_written: Callable[[list[Rewrite]], object] = len) -> None:
        self._home = home
        self._on_written = on_written
        self._vault = Vault(home)
        self._folder = home.data / _FOLDER
        self._marker = self._folder / "in-progress"

    def ids(self) -> list[str]:
        """Newest first."""
        return [file.stem for file in reversed(disk.files_in(self._folder, "*.json")) if _ID.fullmatch(file.stem)]

    def file(self, entry_id: str) -> Path:
        return self._folder / f"{entry_id}.json"

    def entry(self, entry_id: str) -> Entry | None:
        return read_record(self.file(entry_id), Entry, FORMAT_VERSION)

    @property
    def unfinished(self) -> bool:
        """Whether a change is being written, or was cut short."""
        return disk.exists(self._marker)

    def last_write(self) -> int | None:
        """Moves whenever anyone saves or undoes."""
        return self._folder.stat().st_mtime_ns if disk.exists(self._folder) else None

    def interrupted(self) -> Entry | None:
        with suppress(WorkbenchError):
            if self.unfinished:
                # Once we have the lock, nobody is still at work on it.
                with self._lock():
                    entry = self.entry(self._marked_id())
                return entry if entry and entry.interrupted else None
        return None

    def undo_limits(self, rewrites: list[Rewrite], swaps: list[Swap]) -> list[str]:
        """What a review has to say about parts that will not be undoable."""
        files = [each.file for each in rewrites if reversal_of(each, []).needs_secrets]
        files += [file for swap in swaps for file in swap.files_with_secrets()]
        return [
            f"{file}: there is no secure keyring to keep the secret that this replaces or removes, "
            "so that part cannot be undone once this kernel or command ends."
            for file in files
            if not self._vault.persistent
        ]

    @contextmanager
    def locked(self) -> Iterator[Done | None]:
        """Keep other workbenches out. A change left half-written is taken back first, and yielded."""
        with self._lock():
            for scratch in disk.files_in(self._folder, ".*.tmp"):
                disk.write_text(scratch, None)
            yield self._recover() if self.unfinished else None

    def commit(self, title: str, rewrites: list[Rewrite], swaps: list[Swap]) -> Done:
        """Write all of the files or none. Call it inside `locked`."""
        secrets: list[str] = []
        # A secret that is being moved reaches its new file before it leaves the old one.
        steps = sorted(((reversal_of(each, secrets), each) for each in rewrites), key=lambda s: s[0].needs_secrets)
        reversals, rewrites = [reversal for reversal, _ in steps], [rewrite for _, rewrite in steps]
        number = max((int(each.partition("-")[0]) for each in self.ids()), default=0) + 1
        entry_id = f"{number:08}-{uuid.uuid4().hex[:8]}"
        entry = Entry(FORMAT_VERSION, entry_id, datetime.now(UTC), title, "writing", reversals, bool(secrets))

        def roll_back() -> None:
            for swapped in reversed(entry.swaps):
                swapped.mend()
                swapped.take_back(secrets)
            put_back(rewrites)
            self._clear_away(entry)
            disk.write_text(self.file(entry.id), None)

        with self._attempt(entry, roll_back):
            entry.swaps = [each.prepare(self._kept(entry.id) / str(n), secrets) for n, each in enumerate(swaps)]
            entry.has_secrets = bool(secrets)
            if secrets:
                self._vault.put(f"undo/{entry.id}", json.dumps(secrets))
            self._save(entry, "writing")
            write_all(rewrites)
            for swap in swaps:
                swap.carry_out()
            self._save(entry, "applied")
        return Done(entry, self._finish(entry, rewrites))

    def stage_undo(self, entry: Entry) -> tuple[Workspace, list[str]]:
        """The files with a change taken back, and notes on what has to stay."""
        files, secrets = Workspace(), self._secrets(entry)
        for swapped in entry.swaps:
            swapped.check()
        notes = stage_reversals(files, entry.files[::-1], secrets)
        emptied = (Path(each.path, name) for each in entry.swaps for name in each.withheld if secrets is None)
        notes += [f"{file} comes back without its secrets, which were not kept." for file in emptied]
        for rewrite in files.rewrites():
            disk.check_writable(rewrite.file)
        return files, notes

    def undo(self, entry: Entry, rewrites: list[Rewrite]) -> Done:
        """Write what `stage_undo` staged. Call it inside `locked`."""

        def roll_back() -> None:
            put_back(rewrites)
            if (stored := self.entry(entry.id)) and stored.interrupted:
                self._save(entry, "applied")

        with self._attempt(entry, roll_back):
            self._save(entry, "undoing")
            write_all(rewrites)
        try:
            self._take_back_swaps(entry)
        except WorkbenchError as error:
            raise _left_unfinished(error) from None
        return Done(entry, self._finish(entry, rewrites))

    def mend(self) -> None:
        """Make whole the files of an interrupted change, so that its undo can be worked out."""
        if entry := self.interrupted():
            with self._lock():
                _mend(entry)

    def _recover(self) -> Done | None:
        entry_id = self._marked_id()
        entry = self.entry(entry_id)
        if entry is None:
            self._drop_kept(entry_id, secrets=True)
            disk.write_text(self._marker, None)
            return None
        _mend(entry)
        was_announced = entry.state != "writing"
        done = self._take_back_interrupted(entry) if entry.interrupted else None
        self._finish(entry, _as_left_by(entry) if was_announced else [])
        return done

    def _take_back_interrupted(self, entry: Entry) -> Done:
        try:
            files, notes = self.stage_undo(entry)
        except WorkbenchError as error:
            # The files have moved on, and must not hold up every later save. The change can still be undone.
            self._save(entry, "applied")
            return Done(entry, [f"An interrupted save ({entry.title}) stays as far as it got. {error}"])
        write_all(files.rewrites())
        self._take_back_swaps(entry)
        return Done(entry, [f"An interrupted save was taken back: {entry.title}.", *notes])

    def _secrets(self, entry: Entry) -> list[str] | None:
        stored = self._vault.get(f"undo/{entry.id}") if entry.has_secrets else None
        return json.loads(stored) if stored else None

    def _take_back_swaps(self, entry: Entry) -> None:
        for swapped in reversed(entry.swaps):
            swapped.take_back(self._secrets(entry))
        self._save(entry, "undone")

    @contextmanager
    def _attempt(self, entry: Entry, roll_back: Callable[[], None]) -> Iterator[None]:
        disk.write_text(self._marker, entry.id)
        try:
            yield
        except BaseException as error:
            try:
                roll_back()
            except WorkbenchError as second:
                raise _left_unfinished(error if isinstance(error, WorkbenchError) else second) from None
            disk.write_text(self._marker, None)
            raise

    def _finish(self, entry: Entry, rewrites: list[Rewrite]) -> list[str]:
        if entry.state == "undone":
            self._clear_away(entry)
        try:
            self._on_written(rewrites)
        except WorkbenchError as error:
            return [f"The files are written, but the next save has to finish the bookkeeping: {error}"]
        disk.write_text(self._marker, None)
        return []

    def _clear_away(self, entry: Entry) -> None:
        self._drop_kept(entry.id, secrets=entry.has_secrets)
        parts: list[Reversal | Swapped] = [*entry.files, *entry.swaps]
        for folder in sorted({folder for each in parts for folder in each.new_folders}, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()

    def _drop_kept(self, entry_id: str, *, secrets: bool) -> None:
        if secrets:
            self._vault.delete(f"undo/{entry_id}")
        shutil.rmtree(self._kept(entry_id), ignore_errors=True)

    @contextmanager
    def _lock(self) -> Iterator[None]:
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

    def _marked_id(self) -> str:
        marked = disk.read_text(self._marker) or ""
        return marked if _ID.fullmatch(marked) else "none"

    def _kept(self, entry_id: str) -> Path:
        """Where the folders and links that a change replaced wait for its undo."""
        return self._folder / f"{entry_id}.kept"

    def _save(self, entry: Entry, state: State) -> None:
        entry.state = state
        disk.write_whole(self.file(entry.id), msgspec.json.encode(entry))


def _left_unfinished(error: WorkbenchError) -> WorkbenchError:
    return WorkbenchError(f"{str(error).rstrip('.')}. The change is half done; the next save or undo takes it back.")


def _mend(entry: Entry) -> None:
    for reversal in entry.files:
        disk.mend(Path(reversal.file))
    for swapped in entry.swaps:
        swapped.mend()


def _as_left_by(entry: Entry) -> list[Rewrite]:
    """Those of its files that nobody else has touched."""
    rewrites, files = [], Workspace()
    for reversal in entry.files:
        with suppress(FileError):
            now = files.document(Path(reversal.file))
            if digest(text_of(now)) == (reversal.before if entry.state == "undone" else reversal.after):
                rewrites.append(Rewrite(Path(reversal.file), now, now))
    return rewrites
