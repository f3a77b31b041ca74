"""The ledger on disk: one SQLite row per log, holding that log's requests as packed records."""

import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from workbench.agents.usage import ROW_FIELDS
from workbench.errors import FileError
from workbench.home import Home

__all__ = ["Ledger", "Log", "Outline", "Part", "in_order", "open_ledger"]

# One entry per format version, applied once and in order.
_MIGRATIONS = (
    (
        # AUTOINCREMENT: an id is never used again, so it names one content for good.
        """CREATE TABLE logs (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, agent TEXT NOT NULL,
           reader INTEGER NOT NULL, signature TEXT NOT NULL, seal TEXT NOT NULL, progress BLOB NOT NULL,
           notable INTEGER NOT NULL)""",
        """CREATE TABLE parts (id INTEGER PRIMARY KEY REFERENCES logs ON DELETE CASCADE, tags BLOB NOT NULL,
           rows BLOB NOT NULL)""",
        "CREATE TABLE folders (cwd TEXT PRIMARY KEY, repository TEXT NOT NULL)",
        "CREATE TABLE tariffs (name TEXT PRIMARY KEY, edition TEXT NOT NULL, tariff BLOB NOT NULL)",
    ),
    (
        # A tenth of the size of the parts, and enough to tell which of them a question needs.
        """CREATE TABLE outlines (id INTEGER PRIMARY KEY REFERENCES logs ON DELETE CASCADE, newest REAL,
           tags BLOB NOT NULL, keys BLOB NOT NULL)""",
        "INSERT INTO outlines SELECT id, newest(rows), tags, keys(rows) FROM parts",
    ),
)
_BUSY_SECONDS = 60
# A row begins with its key and its time, and is a whole number of eight-byte words long.
_ROW_WORDS = struct.calcsize("<" + "".join(ROW_FIELDS.values())) // 8


class Log(NamedTuple):
    """A log that has been read. Rows whose file is gone or was rewritten live on under no path."""

    id: int
    path: str | None
    agent: str
    reader: int
    signature: str


class Part(NamedTuple):
    """One log's rows, with the tags that they index."""

    tags: bytes
    rows: bytes


class Outline(NamedTuple):
    """Of one log's rows: the latest time, the tags, and the packed keys."""

    id: int
    newest: float
    tags: bytes
    keys: bytes


def _newest(rows: bytes) -> float:
    return max(memoryview(rows).cast("d")[1::_ROW_WORDS], default=0)


def _keys(rows: bytes) -> bytes:
    return memoryview(rows).cast("Q")[::_ROW_WORDS].tobytes()


def in_order(logs: list[Log]) -> list[Log]:
    """A fixed order, so that which of two equal copies counts does not depend on when each was read."""
    return sorted(logs, key=lambda log: (log.path is None, log.path or "", -log.id))


@contextmanager
def open_ledger(home: Home) -> Iterator["Ledger"]:
    file = home.private_folder("spend") / "ledger.sqlite"
    try:
        with closing(sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            yield Ledger(database, str(file))
    except sqlite3.Error as error:
        is_damaged = error.sqlite_errorcode in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
        advice = "; move it aside, and the logs still on disk will be read again" if is_damaged else ""
        raise FileError(file, f"the ledger cannot be used: {error}{advice}") from None


class Ledger:
    """Every write is one transaction, so a process killed at any point leaves whole logs or none."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database = database
        database.execute("PRAGMA foreign_keys = ON")
        if self._version() != len(_MIGRATIONS):
            self._migrate(name)

    def _version(self) -> int:
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self, name: str) -> None:
        self._database.create_function("newest", 1, _newest)
        self._database.create_function("keys", 1, _keys)
        with self.transaction():
            if self._version() > len(_MIGRATIONS):
                raise FileError(name, "was written by a newer Agent Workbench; upgrade to use it")
            for statement in (each for step in _MIGRATIONS[self._version() :] for each in step):
                self._database.execute(statement)
            self._database.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self._database:
            yield

    def logs(self) -> list[Log]:
        rows = self._database.execute("SELECT id, path, agent, reader, signature FROM logs")
        return [*map(Log._make, rows)]

    def id_of(self, path: str) -> int | None:
        row = self._database.execute("SELECT id FROM logs WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def resumption(self, log: int) -> tuple[str, bytes]:
        """The seal on what was read, and the progress made."""
        row = self._database.execute("SELECT seal, progress FROM logs WHERE id = ?", (log,)).fetchone()
        return row or ("", b"")

    def notable(self) -> list[tuple[str | None, str, bytes]]:
        """Path, agent and progress of the logs that have problems or an allowance to report."""
        return self._database.execute("SELECT path, agent, progress FROM logs WHERE notable ORDER BY path").fetchall()

    def part(self, log: int) -> Part:
        return Part(*self._database.execute("SELECT tags, rows FROM parts WHERE id = ?", (log,)).fetchone())

    def parts_after(self, log: int) -> dict[int, Part]:
        rows = self._database.execute("SELECT id, tags, rows FROM parts WHERE id > ?", (log,))
        return {row[0]: Part(row[1], row[2]) for row in rows}

    def outlines(self, *, without: str) -> list[Outline]:
        """Leaving out paths that begin with `without`."""
        query = "SELECT id, newest, tags, keys FROM outlines JOIN logs USING (id) WHERE instr(path, ?) IS NOT 1"
        return [*map(Outline._make, self._database.execute(query, (without,)))]

    def log(self, log: int) -> Log:
        query = "SELECT id, path, agent, reader, signature FROM logs WHERE id = ?"
        return Log(*self._database.execute(query, (log,)).fetchone())

    def agents(self, *, without: str) -> list[str]:
        """Those with a log on disk, leaving out paths that begin with `without`."""
        query = "SELECT DISTINCT agent FROM logs WHERE instr(path, ?) != 1"
        return [agent for (agent,) in self._database.execute(query, (without,))]

    def add(self, log: Log, part: Part, seal: str = "", progress: bytes = b"", *, notable: bool = False) -> None:
        insert = "INSERT INTO logs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        added = self._database.execute(insert, (*log[1:], seal, progress, notable)).lastrowid
        self._database.execute("INSERT INTO parts VALUES (?, ?, ?)", (added, *part))
        outline = (added, _newest(part.rows), part.tags, _keys(part.rows))
        self._database.execute("INSERT INTO outlines VALUES (?, ?, ?, ?)", outline)

    def remove(self, log: int) -> bool:
        return self._database.execute("DELETE FROM logs WHERE id = ?", (log,)).rowcount > 0

    def repositories(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT cwd, repository FROM folders"))

    def add_repositories(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO folders VALUES (?, ?)", pairs)

    def tariffs(self, edition: str) -> dict[str, bytes]:
        return dict(self._database.execute("SELECT name, tariff FROM tariffs WHERE edition = ?", (edition,)))

    def add_tariff(self, name: str, edition: str, tariff: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO tariffs VALUES (?, ?, ?)", (name, edition, tariff))
