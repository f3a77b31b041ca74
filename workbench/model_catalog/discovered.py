"""What each connection listed when it was last tested."""

import re
from hashlib import sha256

import msgspec

from workbench.accounts.models import ConnectionInfo, ListedModel
from workbench.errors import FileError
from workbench.files import disk
from workbench.home import Home

__all__ = ["is_model_name", "recall", "remember"]

_FOLDER = "models"
_VERSION = 1
# No braces or dollars: an agent would fill in a name like {file:…} from the user's disk.
_NAME = re.compile(r"[\w/~@][\w ./\\:@+=,()~\[\]-]{0,299}")


class _Versioned(msgspec.Struct):
    version: int


class _Stored(_Versioned):
    models: list[ListedModel]


def is_model_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name.removeprefix("./").removeprefix("../")))


def _name(connection: ConnectionInfo) -> str:
    # With the endpoint in it, a connection that has moved starts with nothing.
    return sha256(f"{connection.id}\n{connection.endpoint}".encode()).hexdigest()[:32] + ".json"


def remember(home: Home, connection: ConnectionInfo, models: list[ListedModel]) -> None:
    disk.write_whole(home.private_folder(_FOLDER) / _name(connection), msgspec.json.encode(_Stored(_VERSION, models)))


def recall(home: Home, connection: ConnectionInfo) -> list[ListedModel]:
    """A damaged file counts as none, since another test brings it all back."""
    file = home.data / _FOLDER / _name(connection)
    text = disk.read_text(file) or ""
    try:
        if msgspec.json.decode(text, type=_Versioned).version > _VERSION:
            raise FileError(file, "was written by a newer Agent Workbench")
        return msgspec.json.decode(text, type=_Stored).models
    except msgspec.DecodeError:
        return []
