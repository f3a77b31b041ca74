"""Read logs: in this process, or as a worker that takes batches on its standard input."""

import sqlite3
import struct
import sys
from functools import cache
from typing import BinaryIO

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from workbench.agents import find_agent
from workbench.agents.usage import Progress, Reading, Tags, UsageReader
from workbench.errors import FileError

__all__ = ["Result", "Task", "read_log", "receive", "send"]

_LENGTH = struct.Struct("<Q")
_SEALED_BYTES = 1024
_LINE_LOGS = (".jsonl", ".jsonl.record")
_WHOLE_FILES = (".json", ".zst")
_MAX_WHOLE_FILE_BYTES = 400_000_000


class Task(Struct, array_like=True):
    """A log that is new or has changed. `seal` and `progress` are those of its last read."""

    agent: str
    path: str
    size: int
    seal: str = ""
    progress: bytes = b""
    reread: bool = False


class Result(Struct, array_like=True):
    """What a read found. With an `error`, it found nothing and is tried again next time."""

    tags: list[Tags] = []
    rows: bytes = b""
    seal: str = ""
    progress: bytes = b""
    intact: bool = False
    """Whether all that was read last time is still in the file."""
    notable: bool = False
    error: str | None = None


@cache
def _reader(agent: str) -> UsageReader | None:
    return find_agent(agent).facet(UsageReader)


def read_log(task: Task) -> Result:
    try:
        return _read(task)
    except OSError as error:
        return Result(error=error.strerror)
    except UnicodeDecodeError:
        return Result(error="it is not UTF-8 text")
    except FileError as error:
        return Result(error=str(error))
    except (sqlite3.Error, struct.error, TypeError) as error:
        # SQLite keeps any type in any column, so a wrong one shows only when it is used.
        return Result(error=f"it is damaged or of an unknown version ({error})")


def _read(task: Task) -> Result:
    if task.path.endswith(_WHOLE_FILES) and task.size > _MAX_WHOLE_FILE_BYTES:
        return Result(error=f"it is larger than the limit of {_MAX_WHOLE_FILE_BYTES // 1_000_000} MB")
    last = msgspec.msgpack.decode(task.progress, type=Progress) if task.progress else None
    has_lines = task.path.endswith(_LINE_LOGS)
    if last and has_lines:
        intact = task.seal == _seal(task.path, last.cursor.offset)
    else:
        # A database's reader finds out for itself what is new.
        intact = bool(last) and not task.path.endswith(_WHOLE_FILES)
    reading = Reading(task.path, last if last and intact and not task.reread else Progress())
    if reader := _reader(task.agent):
        reader.read(reading)
    reading.finish()
    progress = reading.progress
    return Result(
        [*reading.tags],
        bytes(reading.rows),
        _seal(task.path, progress.cursor.offset) if has_lines else "",
        msgspec.msgpack.encode(progress),
        intact,
        bool(progress.bad_count or progress.problems or progress.allowances),
    )


def _seal(path: str, offset: int) -> str:
    """A digest of the first and last bytes read, by which a rewritten file is told from one that grew."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of many files is slow
        head = file.read(min(offset, _SEALED_BYTES))
        tail = file.read(offset - file.seek(max(offset - _SEALED_BYTES, 0)))
    return xxh3_64_hexdigest(head + tail)


def send(stream: BinaryIO, batch: list[Task] | list[Result]) -> None:
    message = msgspec.msgpack.encode(batch)
    stream.write(_LENGTH.pack(len(message)))
    stream.write(message)
    stream.flush()


def receive(stream: BinaryIO) -> bytes:
    """The next message, or nothing once the other side has gone."""
    header = stream.read(_LENGTH.size)
    return stream.read(_LENGTH.unpack(header)[0]) if len(header) == _LENGTH.size else b""


if __name__ == "__main__":
    while batch := receive(sys.stdin.buffer):
        send(sys.stdout.buffer, [read_log(task) for task in msgspec.msgpack.decode(batch, type=list[Task])])
