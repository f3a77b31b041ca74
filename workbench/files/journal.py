"""Write several files as one step, and remember how to take it back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.entries import FORMAT_VERSION, JournalEntry, JournalFolder
from workbench.files.kept_folders import Secrets
from workbench.files.keys import digest
from workbench.files.reversal import Reversal, replaces_secrets, reversal_of, stage_reversal
from workbench.files.rewriting import put_back, write_all
from workbench.files.sealing import Seal
from workbench.files.swaps import Swap, Swapped
from workbench.files.undo_vault import DAYS_KEPT
from workbench.files.workspace import Rewrite, Workspace, text_of

__all__ = ["Done", "Journal"]


class Done(NamedTuple):
    """What became of a change, and what its user should know."""

    entry: JournalEntry
    notes: list[str]


class Journal:
    """Writes changes and takes them back. A change stays marked until `on_written` has heard of it."""

    def __init__(self, entries: JournalFolder, on_written: Callable[[list[Rewrite]], object]) -> None:
        self._entries = entries
        self._on_written = on_written

    def undo_notes(self, rewrites: list[Rewrite], swaps: list[Swap]) -> list[str]:
        """What a review has to say about secrets that will be kept outside a keyring."""
        files = [rewrite.file for rewrite in rewrites if replaces_secrets(rewrite)]
        files += [file for swap in swaps for file in swap.files_with_secrets()]
        if not files or self._entries.vault.has_keyring:
            return []
        return [
            (
                f"There is no keyring here, so what this replaces in {', '.join(map(str, files))} stays in the "
                f"workbench's private undo store, and it may be secret. It expires after {DAYS_KEPT} days; "
                "History or `workbench forget` forgets it sooner."
            )
        ]

    @contextmanager
    def locked(self) -> Iterator[Done | None]:
        """Keep other workbenches out. A change left half-written is taken back first, and yielded."""
        with self._entries.lock():
            self._entries.sweep()
            self._entries.expire()
            yield self._recover() if self._entries.unfinished else None

    def commit(self, title: str, rewrites: list[Rewrite], swaps: list[Swap]) -> Done:
        """Write all of the files or none. Call it inside `locked`."""
        secrets = Secrets([], Seal())
        # A secret that is being moved reaches its new file before it leaves the old one.
        steps = [(reversal_of(rewrite, secrets.values), rewrite) for rewrite in rewrites]
        steps.sort(key=lambda step: step[0].needs_secrets)
        reversals, rewrites = [reversal for reversal, _ in steps], [rewrite for _, rewrite in steps]
        entry_id = self._entries.new_id()
        entry = JournalEntry(
            FORMAT_VERSION, entry_id, datetime.now(UTC), title, "writing", reversals, has_secrets=False
        )

        def roll_back() -> None:
            for swapped in reversed(entry.swaps):
                swapped.mend()
                swapped.take_back(secrets)
            put_back(rewrites)
            self._clear_away(entry)
            disk.write_text(self._entries.file(entry.id), None)

        with self._attempt(entry, roll_back):
            for number, swap in enumerate(swaps):
                # Only a keyring can protect a whole folder; without one, what is encrypted also expires.
                place = self._entries.kept(entry.id) / str(number)
                entry.swaps.append(swap.prepare(place, secrets.seal, seals_all=self._entries.vault.has_keyring))
            if secrets.values or any(swapped.sealed for swapped in entry.swaps):
                self._entries.keep_secrets(entry, secrets)
            self._entries.save(entry, "writing")
            write_all(rewrites)
            for swap in swaps:
                swap.carry_out()
            self._entries.save(entry, "applied")
        return Done(entry, self._finish(entry, rewrites))

    def stage_undo(self, entry: JournalEntry) -> tuple[Workspace, list[str]]:
        """The files with a change taken back, and notes on what does not come back."""
        files, secrets = Workspace(), self._entries.secrets(entry)
        notes = [note for swapped in entry.swaps for note in swapped.check(secrets)]
        for reversal in reversed(entry.files):
            stage_reversal(files, reversal, secrets.values if secrets else [])
        for rewrite in files.rewrites():
            disk.check_writable(rewrite.file)
        return files, notes

    def undo(self, entry: JournalEntry, rewrites: list[Rewrite]) -> Done:
        """Write what `stage_undo` staged. Call it inside `locked`."""

        def roll_back() -> None:
            put_back(rewrites)
            if (stored := self._entries.get(entry.id)) and stored.interrupted:
                self._entries.save(entry, "applied")

        with self._attempt(entry, roll_back):
            self._entries.save(entry, "undoing")
            write_all(rewrites)
        try:
            self._take_back_swaps(entry)
        except WorkbenchError as error:
            raise _left_unfinished(error) from None
        return Done(entry, self._finish(entry, rewrites))

    def _recover(self) -> Done | None:
        entry_id = self._entries.marked_id()
        entry = self._entries.get(entry_id)
        if entry is None:
            self._entries.drop_kept(entry_id, secrets=True)
            self._entries.unmark()
            return None
        for reversal in entry.files:
            disk.mend(Path(reversal.file))
        for swapped in entry.swaps:
            swapped.mend()
        was_announced = entry.state != "writing"
        done = self._take_back_interrupted(entry) if entry.interrupted else None
        self._finish(entry, _as_left_by(entry) if was_announced else [])
        return done

    def _take_back_interrupted(self, entry: JournalEntry) -> Done:
        try:
            files, notes = self.stage_undo(entry)
        except WorkbenchError as error:
            # The files have moved on, and must not hold up every later save. The change can still be undone.
            self._entries.save(entry, "applied")
            return Done(entry, [f"An interrupted save ({entry.title}) stays as far as it got. {error}"])
        write_all(files.rewrites())
        self._take_back_swaps(entry)
        return Done(entry, [f"An interrupted save was taken back: {entry.title}.", *notes])

    def _take_back_swaps(self, entry: JournalEntry) -> None:
        for swapped in reversed(entry.swaps):
            swapped.take_back(self._entries.secrets(entry))
        self._entries.save(entry, "undone")

    @contextmanager
    def _attempt(self, entry: JournalEntry, roll_back: Callable[[], None]) -> Iterator[None]:
        self._entries.mark(entry.id)
        try:
            yield
        except BaseException as error:
            try:
                roll_back()
            except WorkbenchError as second:
                raise _left_unfinished(error if isinstance(error, WorkbenchError) else second) from None
            self._entries.unmark()
            raise

    def _finish(self, entry: JournalEntry, rewrites: list[Rewrite]) -> list[str]:
        if entry.state == "undone":
            self._clear_away(entry)
        try:
            self._on_written(rewrites)
        except WorkbenchError as error:
            return [f"The files are written, but the next save has to finish the bookkeeping: {error}"]
        self._entries.unmark()
        return []

    def _clear_away(self, entry: JournalEntry) -> None:
        self._entries.drop_kept(entry.id, secrets=entry.has_secrets)
        parts: list[Reversal | Swapped] = [*entry.files, *entry.swaps]
        for folder in sorted({folder for part in parts for folder in part.new_folders}, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()


def _left_unfinished(error: WorkbenchError) -> WorkbenchError:
    return WorkbenchError(f"{str(error).rstrip('.')}. The change is half done; undo takes it back.")


def _as_left_by(entry: JournalEntry) -> list[Rewrite]:
    """List those of a change's files that nobody else has touched since."""
    rewrites, files = [], Workspace()
    for reversal in entry.files:
        with suppress(FileError):
            now = files.document(Path(reversal.file))
            if digest(text_of(now)) == (reversal.before if entry.state == "undone" else reversal.after):
                rewrites.append(Rewrite(Path(reversal.file), now, now))
    return rewrites
