"""What each connection listed when it was last tested."""

import re
from contextlib import suppress
from hashlib import sha256

from workbench.accounts.records import ConnectionInfo
from workbench.agents.facets.model_settings import ListedModel
from workbench.errors import FileError
from workbench.files.store import JsonStore
from workbench.home import Home

__all__ = ["is_model_name", "recall", "remember"]

# No braces or dollars: an agent would fill in a name like {file:…} from the user's disk.
_NAME = re.compile(r"[\w/~@][\w ./\\:@+=,()~\[\]-]{0,299}")


def is_model_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name.removeprefix("./").removeprefix("../")))


def _stored(home: Home, connection: ConnectionInfo) -> JsonStore[list[ListedModel]]:
    # With the endpoint in its name, a connection that has moved starts with nothing.
    name = sha256(f"{connection.id}\n{connection.endpoint}".encode()).hexdigest()[:32]
    return JsonStore(home.data / f"models/{name}.json", "models", list[ListedModel])


def remember(home: Home, connection: ConnectionInfo, models: list[ListedModel]) -> None:
    """Keep a connection's list of models. A damaged list is replaced, and one of a newer release is not."""
    stored = _stored(home, connection)
    stored.read_replaceable()
    stored.write(models)


def recall(home: Home, connection: ConnectionInfo) -> list[ListedModel]:
    """Give the list that was kept. One that cannot be read counts as none, since another test brings it all back."""
    with suppress(FileError):
        return _stored(home, connection).read()
    return []
