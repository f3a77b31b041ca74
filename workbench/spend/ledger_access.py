"""Keep the figures coming when the ledger is damaged, read-only or locked, or the disk is full."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import partial
from glob import glob
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from xxhash import xxh3_64_hexdigest

from workbench.agents.log_folders import read_choices
from workbench.errors import FileError
from workbench.files import disk
from workbench.home import Home
from workbench.spend import price_lists, tariffs
from workbench.spend.ledger import Ledger, LedgerError, Log, ledger_file, new_database, open_ledger
from workbench.spend.refresh import OnProgress, refresh

__all__ = ["LedgerAccess"]

Answer = TypeVar("Answer")

_SET_ASIDE = "ledger.damaged-{}.sqlite"
_WAS_DAMAGED = (
    "is the ledger as it was found damaged. All that could be read was kept, but requests whose logs are gone "
    "may be missing. Delete it to clear this note"
)
_UNREADABLE = (sqlite3.Error, ValueError)
_MOST_GUESSED_IDS = 200_000


class LedgerAccess:
    """Runs work on the ledger, or on a copy in memory while the ledger cannot be used. Not for two threads at once."""

    def __init__(self, home: Home) -> None:
        self._home, self._file = home, ledger_file(home)
        self._copy: sqlite3.Connection | None = None
        self._trouble: list[str] = []
        self._unread: list[str] = []

    def refresh(self, on_progress: OnProgress | None = None, *, reread: bool = False) -> None:
        """Read what is new in the logs. A ledger that could not be used is tried again."""
        read = partial(self._read, on_progress=on_progress, reread=reread)
        try:
            with open_ledger(self._home) as ledger:
                read(ledger)
            self._drop_copy()
        except LedgerError as error:
            self._recover(error, read)

    def use(self, work: Callable[[Ledger], Answer]) -> Answer:
        """Give the answer of `work`, which is run again if the ledger fails under it."""
        try:
            return self._run(work)
        except LedgerError as error:
            self._recover(error, self._read)
            return self._run(work)

    def counted(self, ledger: Ledger) -> list[Log]:
        """The ledger's logs, less those from folders that the user excluded. Their rows are kept all the same."""
        choices, logs = read_choices(self._home)[0], ledger.logs()
        return [log for log in logs if not choices.excludes(log.path or log.last_path)] if choices.excluded else logs

    def problems(self) -> list[str]:
        set_aside = sorted(glob(_SET_ASIDE.format("*"), root_dir=self._file.parent))  # noqa: PTH207 - it never raises
        return [*self._trouble, *(f"{self._file.with_name(name)} {_WAS_DAMAGED}" for name in set_aside), *self._unread]

    def _run(self, work: Callable[[Ledger], Answer]) -> Answer:
        with nullcontext(Ledger(self._copy)) if self._copy else open_ledger(self._home) as ledger:
            return work(ledger)

    def _read(self, ledger: Ledger, on_progress: OnProgress | None = None, *, reread: bool = False) -> None:
        def warm_up() -> None:
            """Load what counting and pricing need, which is slow, while the workers are busy."""
            import_module("workbench.spend.local")
            update = price_lists.update_in_use(self._home)
            if not ledger.tariffs(tariffs.edition(update)):
                tariffs.list_tariff("", "warm up", "", update)

        self._unread = refresh(ledger, self._home, on_progress, warm_up, reread=reread)

    def _recover(self, error: LedgerError, read: Callable[[Ledger], None]) -> None:
        if self._copy is None or error.is_damage:
            self._drop_copy()
            self._copy = new_database()
            is_whole = _salvage(self._file, Ledger(self._copy))
            lost = "" if is_whole else ", and requests whose logs are gone may be missing"
            self._trouble = [f"{error}. The logs on disk are counted, but what is new is not being kept{lost}"]
        read(Ledger(self._copy))
        if error.is_damage and self._replace_with(self._copy):
            self._drop_copy()

    def _drop_copy(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy, self._trouble = None, []

    def __del__(self) -> None:
        self._drop_copy()

    def _replace_with(self, copy: sqlite3.Connection) -> bool:
        """Set the damaged file aside, under a name that a second try gives it too, and put the copy in its place."""
        try:
            damaged = self._file.read_bytes()
            disk.write_whole(self._file.with_name(_SET_ASIDE.format(xxh3_64_hexdigest(damaged)[:8])), damaged)
            disk.write_whole(self._file, copy.serialize())
        except (OSError, FileError):
            return False
        return True


def _salvage(file: Path, copy: Ledger) -> bool:
    """Copy each log that is whole, and say whether all were."""
    try:
        if not file.is_file():
            return True
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, timeout=1)) as database:
            # Without this, SQLite refuses all of a file that was cut short.
            database.execute("PRAGMA writable_schema = ON")
            source = Ledger(database)
            with source.transaction(writes=False):
                with suppress(*_UNREADABLE):
                    copy.add_repositories(source.repositories().items())
                return _copy_logs(source, copy)
    except (OSError, *_UNREADABLE):
        return False


def _copy_logs(source: Ledger, copy: Ledger) -> bool:
    """Copy the logs by id. A damaged page ends a scan, so scan from both ends and try each id between them."""
    rising, falling = source.ids("ASC"), source.ids("DESC")
    between = range(max(rising, default=0) + 1, min(falling, default=0))[:_MOST_GUESSED_IDS]
    numbers = sorted({*rising, *between, *falling})
    copied = 0
    for number in numbers:
        with suppress(*_UNREADABLE):
            copy.copy_log(source, number)
            copied += 1
    return copied == source.count()
