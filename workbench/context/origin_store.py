"""A table in a small file of ours, which is written as part of a change."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import UNSET

from workbench.context.records import file_finding
from workbench.core.records import Finding
from workbench.errors import FileError, NewerFileError
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["OriginStore"]

Record = TypeVar("Record")

_VERSION = 1


@dataclass(frozen=True)
class OriginStore(Generic[Record]):
    """A file that is damaged, or newer than we are, reads as empty and is never written."""

    name: str
    table: str
    shape: type[dict[str, Record]]

    def file(self, home: Home) -> Path:
        return home.data / self.name

    def read(self, home: Home) -> dict[str, Record]:
        try:
            return self.checked(home, Workspace())
        except FileError:
            return {}

    def findings(self, home: Home, page: str) -> list[Finding]:
        try:
            self.checked(home, Workspace())
        except FileError as error:
            return [file_finding(page, self.file(home), error.cause, "Until then, the origins in it are not known.")]
        return []

    def stage(self, home: Home, files: Workspace, key: str, record: Record | None) -> None:
        if self.checked(home, files).get(key) != record:
            files.set_value(self.file(home), ("version",), _VERSION)
            files.set_value(self.file(home), (self.table, key), msgspec.to_builtins(record) if record else UNSET)

    def checked(self, home: Home, files: Workspace) -> dict[str, Record]:
        """The table with what is staged, or a FileError that says why it cannot be used."""
        data = document.data if (document := files.document(self.file(home))) else {}
        if data.get("version", _VERSION) != _VERSION:
            raise NewerFileError(self.file(home))
        try:
            return msgspec.convert(data.get(self.table, {}), self.shape)
        except msgspec.ValidationError as error:
            raise FileError(self.file(home), f"is damaged ({error}); delete it to go on") from None
