"""Where each plugin that we installed came from, kept in a file of our own."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct

from workbench.errors import FileError
from workbench.files.keys import digest
from workbench.files.swaps import Folder
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["Record", "content_digest", "read_records", "stage_record"]

_VERSION = 1


class Record(Struct, frozen=True):
    """`path` is its folder within the source, and `content` the digest of its files as installed."""

    source: str
    path: str
    revision: str | None
    content: str


def _file(home: Home) -> Path:
    return home.data / "plugin-origins.json"


def content_digest(folder: Folder) -> str:
    """Hidden files at the top are left out: agents keep their own records and a user's options there."""
    own = {name: file for name, file in folder.files.items() if "/" in name or not name.startswith(".")}
    return digest({name: hashlib.sha256(file.content).hexdigest() for name, file in own.items()})


def read_records(home: Home, files: Workspace) -> dict[str, Record]:
    """By the folder that each was installed as."""
    data = document.data if (document := files.document(_file(home))) else {}
    if data.get("version", _VERSION) != _VERSION:
        raise FileError(_file(home), "was written by a newer release")
    try:
        return msgspec.convert(data.get("plugins", {}), dict[str, Record])
    except msgspec.ValidationError as error:
        raise FileError(_file(home), f"is damaged: {error}") from None


def stage_record(home: Home, files: Workspace, place: Path, record: Record | None) -> None:
    if read_records(home, files).get(str(place)) != record:
        files.set_value(_file(home), ("version",), _VERSION)
        files.set_value(_file(home), ("plugins", str(place)), msgspec.to_builtins(record) if record else UNSET)
