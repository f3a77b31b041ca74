"""Where each plugin that we installed came from, kept in a file of our own."""

import hashlib

from msgspec import Struct

from workbench.files.keys import digest
from workbench.files.store import JsonStore
from workbench.files.swaps import Folder
from workbench.home import Home

__all__ = ["Record", "content_digest", "plugin_origins"]


class Record(Struct, frozen=True):
    """A plugin's origin. `path` is its folder in the source, and `content` the digest of its files as installed."""

    source: str
    path: str
    revision: str | None
    content: str


def plugin_origins(home: Home) -> JsonStore[dict[str, Record]]:
    """Give the store of origins, which are kept by the folder that a plugin was installed as."""
    return JsonStore(home.data / "plugin-origins.json", "plugins", dict[str, Record])


def content_digest(folder: Folder) -> str:
    """Digest a plugin's files, but not the hidden ones at the top: agents keep records and a user's options there."""
    own = {name: file for name, file in folder.files.items() if "/" in name or not name.startswith(".")}
    return digest({name: hashlib.sha256(file.content).hexdigest() for name, file in own.items()})
