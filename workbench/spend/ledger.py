"""The ledger on disk: one SQLite row per log, holding that log's requests as packed records."""

import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest

from workbench.agents.usage import ROW_FIELDS, Progress
from workbench.errors import FileError, NewerFileError
from workbench.home import Home

__all__ = ["Ledger", "LedgerError", "Log", "Outline", "Part", "in_order", "ledger_file", "open_ledger"]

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
    (
        # SQLite does not notice damage inside a value.
        "ALTER TABLE logs ADD COLUMN digest TEXT NOT NULL DEFAULT ''",
        "UPDATE logs SET digest = (SELECT digest(tags, rows) FROM parts WHERE parts.id = logs.id)",
    ),
)
_BUSY_SECONDS = 10
# What SQLite says of a sound ledger that is out of reach. Anything else is damage.
_OUT_OF_REACH = ("BUSY", "LOCKED", "READONLY", "FULL", "IOERR", "CANTOPEN", "PERM", "NOMEM", "INTERRUPT", "PROTOCOL")
_LOG_COLUMNS = "id, path, agent, reader, signature, digest"
# A row begins with its key and its time, and is a whole number of eight-byte words long.
_ROW_WORDS = struct.calcsize("<" + "".join(ROW_FIELDS.values())) // 8


class LedgerError(FileError):
    """The ledger is damaged, or cannot be read or written just now."""

    def __init__(self, file: Path, cause: object, *, is_damage: bool) -> None:
        super().__init__(file, f"the ledger {'is damaged' if is_damage else 'cannot be used'} ({cause})")
        self.is_damage = is_damage


class Log(NamedTuple):
    """A log that has been read. Rows whose file is gone or was rewritten live on under no path."""

    id: int
    path: str | None
    agent: str
    reader: int
    signature: str
    digest: str = ""
    """Of its part."""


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


def _digest(tags: bytes, rows: bytes) -> str:
    return xxh3_64_hexdigest(tags) + xxh3_64_hexdigest(rows)


def in_order(logs: list[Log]) -> list[Log]:
    """A fixed order, so that which of two equal copies counts does not depend on when each was read."""
    return sorted(logs, key=lambda log: (log.path is None, log.path or "", -log.id))


def ledger_file(home: Home) -> Path:
    return home.data / "spend/ledger.sqlite"


@contextmanager
def open_ledger(home: Home) -> Iterator["Ledger"]:
    file = ledger_file(home)
    try:
        home.private_folder(file.parent.name)
    except FileError as error:
        raise LedgerError(file, f"its folder {error.cause}", is_damage=False) from None
    try:
        with closing(sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            ledger = Ledger(database)
            ledger.migrate(file)
            yield ledger
    except (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
        is_out_of_reach = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_OUT_OF_REACH)
        raise LedgerError(file, error, is_damage=not is_out_of_reach) from None


class Ledger:
    """Every write is one transaction, so a process killed at any point leaves whole logs or none."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._is_index_sound = False
        database.execute("PRAGMA foreign_keys = ON")

    def _version(self) -> int:
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    @property
    def is_outdated(self) -> bool:
        return self._version() < len(_MIGRATIONS)

    def migrate(self, file: Path) -> None:
        if self._version() > len(_MIGRATIONS):
            raise NewerFileError(file)
        if self._version() == len(_MIGRATIONS):
            return
        # Larger pages store and load a log's rows in fewer reads and writes. Only a new file takes the size.
        self._database.execute("PRAGMA page_size = 16384")
        self._database.create_function("newest", 1, _newest)
        self._database.create_function("keys", 1, _keys)
        self._database.create_function("digest", 2, _digest)
        with self.transaction():
            # Another process may have done it while we waited.
            for version, step in enumerate(_MIGRATIONS[self._version() :], self._version() + 1):
                for statement in (*step, f"PRAGMA user_version = {version}"):
                    self._database.execute(statement)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self._database:
            yield

    def logs(self) -> list[Log]:
        return [*map(_checked, self._database.execute(f"SELECT {_LOG_COLUMNS} FROM logs"))]  # noqa: S608

    def log(self, log: int) -> Log:
        return _checked(self._database.execute(f"SELECT {_LOG_COLUMNS} FROM logs WHERE id = ?", (log,)).fetchone())  # noqa: S608

    def ids(self, order: Literal["ASC", "DESC"]) -> list[int]:
        """As far as they can be read."""
        found: list[int] = []
        with suppress(sqlite3.Error):
            found.extend(each for (each,) in self._database.execute(f"SELECT id FROM logs ORDER BY id {order}"))  # noqa: S608
        return found

    def id_of(self, path: str) -> int | None:
        row = self._database.execute("SELECT id FROM logs WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def check_index(self) -> None:
        if not self._is_index_sound:
            (verdict,) = self._database.execute("PRAGMA integrity_check(logs)").fetchone()
            if verdict != "ok":
                raise sqlite3.DataError(verdict)
            self._is_index_sound = True

    def resumption(self, log: int) -> tuple[str, bytes]:
        """The seal on what was read, and the progress made."""
        row = self._database.execute("SELECT seal, progress FROM logs WHERE id = ?", (log,)).fetchone()
        return msgspec.convert(row or ("", b""), tuple[str, bytes], builtin_types=[bytes])

    def notable(self) -> list[tuple[str | None, str, Progress]]:
        """Path, agent and progress of the logs that have problems or an allowance to report."""
        rows = self._database.execute(
            "SELECT path, agent, CAST(progress AS BLOB) FROM logs WHERE notable ORDER BY path"
        )
        return [(path, agent, msgspec.msgpack.decode(progress, type=Progress)) for path, agent, progress in rows]

    def part(self, log: int) -> Part:
        query = "SELECT tags, rows, digest FROM parts JOIN logs USING (id) WHERE id = ?"
        tags, rows, digest = self._database.execute(query, (log,)).fetchone() or (None, None, None)
        if not (isinstance(tags, bytes) and isinstance(rows, bytes) and _digest(tags, rows) == digest):
            raise sqlite3.DataError("the requests of a log are not as they were stored")
        return Part(tags, rows)

    def outlines(self, *, without: str) -> list[Outline]:
        """Leaving out paths that begin with `without`."""
        query = "SELECT id, newest, tags, keys FROM outlines JOIN logs USING (id) WHERE instr(path, ?) IS NOT 1"
        return [*map(Outline._make, self._database.execute(query, (without,)))]

    def agents(self, *, without: str) -> list[str]:
        """Those with a log on disk, leaving out paths that begin with `without`."""
        query = "SELECT DISTINCT agent FROM logs WHERE instr(path, ?) != 1"
        return [agent for (agent,) in self._database.execute(query, (without,))]

    def add(self, log: Log, part: Part, seal: str = "", progress: bytes = b"", *, notable: bool = False) -> None:
        values = (log.path, log.agent, log.reader, log.signature, seal, progress, notable, _digest(*part))
        added = self._database.execute("INSERT INTO logs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
        self._database.execute("INSERT INTO parts VALUES (?, ?, ?)", (added, *part))
        outline = (added, _newest(part.rows), part.tags, _keys(part.rows))
        self._database.execute("INSERT INTO outlines VALUES (?, ?, ?, ?)", outline)

    def copy_log(self, source: "Ledger", number: int) -> None:
        log, part = source.log(number), source.part(number)
        try:
            seal, progress = source.resumption(number)
            is_notable = bool(progress) and msgspec.msgpack.decode(progress, type=Progress).is_notable
        except (ValueError, sqlite3.Error):
            # With no signature, it is read again if it is still on disk.
            log, seal, progress, is_notable = log._replace(signature=""), "", b"", False
        self.add(log, part, seal, progress, notable=is_notable)

    def remove(self, log: int) -> bool:
        return self._database.execute("DELETE FROM logs WHERE id = ?", (log,)).rowcount > 0

    def repositories(self) -> dict[str, str]:
        return msgspec.convert(dict(self._database.execute("SELECT cwd, repository FROM folders")), dict[str, str])

    def add_repositories(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO folders VALUES (?, ?)", pairs)

    def tariffs(self, edition: str) -> dict[str, bytes]:
        """Each is stored with its digest in the edition, so that a damaged one is only looked up again."""
        rows = self._database.execute("SELECT name, edition, CAST(tariff AS BLOB) FROM tariffs")
        return {name: tariff for name, of, tariff in rows if of == _digest(f"{edition} {name}".encode(), tariff or b"")}

    def add_tariffs(self, edition: str, tariffs: dict[str, bytes]) -> None:
        rows = [(name, _digest(f"{edition} {name}".encode(), tariff), tariff) for name, tariff in tariffs.items()]
        self._database.executemany("INSERT OR REPLACE INTO tariffs VALUES (?, ?, ?)", rows)


def _checked(row: object) -> Log:
    return msgspec.convert(row, Log)
