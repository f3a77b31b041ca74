"""Follow text logs through appends, truncation and rotation, reading only their ends."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from workbench.errors import FileError

__all__ = ["SKIPPED", "Tails"]

SKIPPED = "(earlier lines are not shown)"
_MOST_BYTES = 128 * 1024
_CHECKED_BYTES = 64


class Tails:
    """A file is known by its inode, so a renamed one is finished and its successor begun."""

    def __init__(self) -> None:
        self._places: dict[tuple[int, int], tuple[int, bytes]] = {}

    def read(
        self, files: Iterable[Path], on_failure: Callable[[FileError], object]
    ) -> Iterator[tuple[Path, float, str]]:
        """Each file with new whole lines, and when it was last written."""
        known, self._places = self._places, {}
        for file in files:
            try:
                status = file.stat()
                identity = status.st_dev, status.st_ino
                if identity in self._places or not file.is_file():
                    continue
                self._places[identity], text = _after(file, *known.get(identity, (0, b"")))
            except FileNotFoundError:
                continue
            except OSError as error:
                on_failure(FileError(file, f"cannot be read: {error.strerror}"))
                continue
            if text:
                yield file, status.st_mtime, text


def _after(file: Path, offset: int, last: bytes) -> tuple[tuple[int, bytes], str]:
    with file.open("rb") as log:
        log.seek(offset - len(last))
        if log.read(len(last)) != last:
            offset, last = 0, b""
        start = max(offset, log.seek(0, os.SEEK_END) - _MOST_BYTES)
        log.seek(start)
        chunk = log.read(_MOST_BYTES)
    whole = chunk[: chunk.rfind(b"\n") + 1]
    if not whole:
        return (offset, last), ""
    lines = whole if start == offset else SKIPPED.encode() + whole[whole.index(b"\n") :]
    return (start + len(whole), whole[-_CHECKED_BYTES:]), lines.decode("utf-8-sig", errors="replace")
