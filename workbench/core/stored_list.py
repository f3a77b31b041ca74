"""A list kept in a small versioned JSON file in our own folder, which commands and kernels share."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from workbench.core.records import Finding
from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.records import encode_record, read_record

__all__ = ["StoredList"]

Item = TypeVar("Item")

_LOCK_SECONDS = 30


@dataclass(frozen=True)
class StoredList(Generic[Item]):
    """`{"version": 1, key: [...]}`, in a folder of its own. `check` raises for an item list that makes no sense."""

    file: Path
    key: str
    item: type[Item]
    check: Callable[[list[Item]], object] = len
    version: int = 1

    def read(self) -> list[Item]:
        if not (disk.read_text(self.file) or "").strip("\ufeff \t\r\n"):
            return []
        listed = (read_record(self.file, dict[str, Any], self.version) or {}).get(self.key)
        try:
            self.check(items := msgspec.convert(listed, list[self.item]))  # type: ignore[name-defined]
        except (msgspec.ValidationError, WorkbenchError) as error:
            cause = f"is damaged: {str(error).rstrip('.')}. Correct it, or delete it to start afresh"
            raise FileError(self.file, cause) from None
        return items

    def findings(self, page: str) -> list[Finding]:
        try:
            self.read()
        except FileError as error:
            return [Finding("error", None, None, None, f"{error}.", id=f"stored-{self.key}", page=page)]
        return []

    def write(self, items: list[Item]) -> None:
        self.check(items)
        self._make_folder()
        disk.check_writable(self.file)
        content = encode_record(self.file, {"version": self.version, self.key: items})
        disk.write_whole(self.file, msgspec.json.format(content) + b"\n")

    @contextmanager
    def editing(self) -> Iterator[list[Item]]:
        """The list, saved as it is left, under a lock that dies with its process."""
        from filelock import FileLock, Timeout

        self._make_folder()
        lock = self.file.with_name("lock")
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(lock).acquire(_LOCK_SECONDS, poll_interval=0.005))
            except Timeout:
                raise FileError(lock, "is held by a process that does not let go; it may be suspended") from None
            except OSError as error:
                raise FileError(lock, f"cannot be locked: {error.strerror}") from None
            yield (items := self.read())
            self.write(items)

    def _make_folder(self) -> None:
        try:
            for folder in (self.file.parent.parent, self.file.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(self.file.parent, f"cannot be created: {error.strerror}") from None
