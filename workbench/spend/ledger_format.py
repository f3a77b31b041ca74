"""The ledger's tables, and how the released version before this one becomes them."""

import sqlite3
import struct

from xxhash import xxh3_64_hexdigest

from workbench.agents.facets.usage import ROW_FIELDS

__all__ = ["OLDEST_VERSION", "ROW_BYTES", "VERSION", "create", "digest", "upgrade", "with_marks"]

VERSION, OLDEST_VERSION = 4, 3
ROW_BYTES = struct.calcsize("<" + "".join(ROW_FIELDS.values()))
_MARK_BYTES = 8

_TABLES = (
    # AUTOINCREMENT: an id is never used again. The digest is of the part, since SQLite misses damage inside a value.
    """CREATE TABLE logs (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, agent TEXT NOT NULL,
       reader INTEGER NOT NULL, signature TEXT NOT NULL, seal TEXT NOT NULL, progress BLOB NOT NULL,
       notable INTEGER NOT NULL, digest TEXT NOT NULL, account TEXT NOT NULL, last_path TEXT NOT NULL)""",
    """CREATE TABLE parts (id INTEGER PRIMARY KEY REFERENCES logs ON DELETE CASCADE, tags BLOB NOT NULL,
       rows BLOB NOT NULL)""",
    # A tenth of the size of the parts, and enough to tell which of them a question needs.
    """CREATE TABLE outlines (id INTEGER PRIMARY KEY REFERENCES logs ON DELETE CASCADE, newest REAL,
       tags BLOB NOT NULL, keys BLOB NOT NULL)""",
    "CREATE TABLE folders (cwd TEXT PRIMARY KEY, repository TEXT NOT NULL)",
    "CREATE TABLE tariffs (name TEXT PRIMARY KEY, edition TEXT NOT NULL, tariff BLOB NOT NULL)",
)
_FROM_VERSION_3 = (
    "ALTER TABLE logs ADD COLUMN account TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE logs ADD COLUMN last_path TEXT NOT NULL DEFAULT ''",
    # A part that was damaged before keeps a digest that does not fit it.
    """UPDATE logs SET digest = coalesce((SELECT digest(tags, with_marks(rows)) FROM parts
       WHERE parts.id = logs.id AND digest(tags, rows) = logs.digest), '')""",
    "UPDATE parts SET rows = with_marks(rows)",
)


def digest(tags: bytes, rows: bytes) -> str:
    return xxh3_64_hexdigest(tags) + xxh3_64_hexdigest(rows)


def with_marks(rows: bytes) -> bytes:
    """Rows of version 3, each with the empty mark at its end that it lacks."""
    size, mark = ROW_BYTES - _MARK_BYTES, bytes(_MARK_BYTES)
    return b"".join(rows[start : start + size] + mark for start in range(0, len(rows), size))


def create(database: sqlite3.Connection) -> None:
    # Larger pages store and load a log's rows in fewer reads and writes.
    _run(database, "PRAGMA page_size = 16384", *_TABLES)


def upgrade(database: sqlite3.Connection) -> None:
    """Bring a ledger of version 3 up to date. Call it inside a transaction."""
    database.create_function("digest", 2, digest)
    database.create_function("with_marks", 1, with_marks)
    _run(database, *_FROM_VERSION_3)


def _run(database: sqlite3.Connection, *statements: str) -> None:
    for statement in (*statements, f"PRAGMA user_version = {VERSION}"):
        database.execute(statement)
