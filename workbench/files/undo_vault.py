"""Secrets that an undo will need: in the keyring, or without one in a private file for a limited time."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from workbench.errors import FileError
from workbench.files import disk
from workbench.files.keys import digest
from workbench.files.records import read_record
from workbench.files.vault import Vault

if TYPE_CHECKING:
    from workbench.home import Home

__all__ = ["DAYS_KEPT", "UndoVault"]

FORMAT_VERSION = 1
DAYS_KEPT = 30
_FOLDER = "undo"


class _Held(Struct, frozen=True):
    version: int
    until: datetime
    secret: str


class UndoVault:
    """Named secrets that outlive a restart, whether or not there is a keyring."""

    def __init__(self, home: "Home") -> None:
        self._home = home
        self._vault = Vault(home)

    @property
    def has_keyring(self) -> bool:
        return self._vault.persistent

    def put(self, name: str, secret: str) -> None:
        if self.has_keyring:
            self._vault.put(name, secret)
            return
        self._home.private_folder(_FOLDER)
        held = _Held(FORMAT_VERSION, datetime.now(UTC) + timedelta(days=DAYS_KEPT), secret)
        disk.write_whole(self._file(name), msgspec.json.encode(held))

    def get(self, name: str) -> str | None:
        held = _read(self._file(name))
        return held.secret if held else self._vault.get(name)

    def held_until(self, name: str) -> datetime | None:
        """When a secret in a private file expires. None if no file holds it."""
        held = _read(self._file(name))
        return held.until if held else None

    def delete(self, name: str) -> None:
        disk.write_text(self._file(name), None)
        self._vault.delete(name)

    def expire(self) -> None:
        """Delete the files whose time is up. Where that is not allowed, reading still has to work."""
        for file in disk.files_in(self._home.data / _FOLDER, "*.json"):
            with suppress(FileError):
                if (held := _read(file)) and held.until <= datetime.now(UTC):
                    disk.write_text(file, None)

    def _file(self, name: str) -> Path:
        return self._home.data / _FOLDER / f"{digest(name)}.json"


def _read(file: Path) -> _Held | None:
    return read_record(file, _Held, FORMAT_VERSION)
