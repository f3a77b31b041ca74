"""Named credentials: their facts in a file of ours, their keys in the vault."""

import re
import uuid
from contextlib import ExitStack
from hashlib import sha256
from urllib.parse import urlsplit

from msgspec import Struct, structs

from workbench.accounts.endpoints import clean_endpoint
from workbench.accounts.providers import PROVIDERS, Provider, find_provider
from workbench.accounts.vertex import vertex_endpoint
from workbench.errors import WorkbenchError
from workbench.files.masking import holds_secret, mask
from workbench.files.store import JsonStore
from workbench.files.vault import Vault
from workbench.home import Home

__all__ = ["Connection", "Store", "clean_key", "variable_for"]

_NAME = re.compile(r"\w[\w .@+-]{0,59}")
_KEY = re.compile(r"[!-~]{1,8000}")
_FIELD = re.compile(r"[!-~]{1,200}")


class Connection(Struct, frozen=True, omit_defaults=True):
    """A credential without its key."""

    provider: str
    name: str
    endpoint: str
    in_use: bool = False
    slot: str | None = None
    """Names its key in the vault, if it has one."""
    fields: dict[str, str] = {}

    @property
    def id(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def own_variable(self) -> str:
        """A variable that asks for this credential, in use or not."""
        return variable_for(self.name)

    @property
    def variable(self) -> str:
        return next(iter(PROVIDERS[self.provider].variables), self.own_variable)

    @property
    def address(self) -> str:
        """Where the workbench sends its requests, which on Vertex AI follows the location."""
        return vertex_endpoint(self.endpoint, self.fields) if self.provider == "vertex" else self.endpoint

    @property
    def headers(self) -> dict[str, str]:
        """The request headers that carry its extra fields."""
        extras = PROVIDERS[self.provider].fields
        return {field.header: self.fields[field.name] for field in extras if field.header and field.name in self.fields}

    @property
    def vault_name(self) -> str:
        # With the endpoint in the name, editing the file cannot point a key somewhere else.
        return f"account/{self.slot}/{sha256(self.endpoint.encode()).hexdigest()[:32]}"


def variable_for(name: str) -> str:
    stem = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
    return f"{stem}_API_KEY" if stem[:1].isalpha() else f"ENDPOINT_{stem}_API_KEY"


def clean_key(key: str) -> str:
    if not _KEY.fullmatch(key.strip()):
        raise WorkbenchError("A key is up to 8,000 plain characters with no spaces. Copy it again from its provider.")
    return key.strip()


def _endpoint_for(provider: Provider, address: str) -> str:
    """Clean an address, and add the path of the OpenAI-compatible API, which Ollama and LM Studio do not print."""
    endpoint = clean_endpoint(address)
    return f"{endpoint}/v1" if provider.local and not urlsplit(endpoint).path else endpoint


def _clean_fields(provider: Provider, fields: dict[str, str], key: str | None) -> dict[str, str]:
    labels = {field.name: field.label for field in provider.fields}
    if fields.keys() - labels.keys():
        raise WorkbenchError(
            f"{provider.name} takes {'these fields: ' + ', '.join(labels) if labels else 'no fields'}."
        )
    kept = {name: value.strip() for name, value in fields.items() if value.strip()}
    for name, value in kept.items():
        if not _FIELD.fullmatch(value) or value == key or holds_secret(value, certain=True):
            raise WorkbenchError(f"{labels[name]} is up to 200 plain characters with no spaces, and never a key.")
    return kept


def _changed(
    provider: Provider, old: Connection, key: str | None, endpoint: str | None, fields: dict[str, str]
) -> Connection:
    if not (address := endpoint or old.endpoint or provider.endpoint):
        raise WorkbenchError(f"An {provider.name} credential needs its endpoint.")
    endpoint = _endpoint_for(provider, address)
    if not key and old.slot and old.endpoint != endpoint:
        raise WorkbenchError(f"The key was saved for {old.endpoint}. Enter a key for the new endpoint too.")
    fields = _clean_fields(provider, old.fields | fields, key)
    if provider.id == "vertex":
        # A location that makes no host is refused now, and not at the first request.
        vertex_endpoint(endpoint, fields)
    if provider.needs_key and not (key or old.slot):
        raise WorkbenchError(f"{provider.name} needs a key.")
    return structs.replace(old, endpoint=endpoint, slot=uuid.uuid4().hex if key else old.slot, fields=fields)


def _check(connections: list[Connection]) -> None:
    for connection in connections:
        find_provider(connection.provider)
        clean_endpoint(connection.endpoint)


class Store:
    """The saved credentials. The file is read at each call, since commands and kernels share it."""

    def __init__(self, home: Home) -> None:
        self.file = JsonStore(home.data / "accounts/connections.json", "connections", list[Connection], _check)
        self.vault = Vault(home)

    def all(self) -> list[Connection]:
        return self.file.read()

    def find(self, connection: str) -> Connection:
        """Give the credential named `provider/name`; a provider alone means the one in use."""
        saved = self.all()
        for known in saved:
            if known.id == connection or (known.provider == connection and known.in_use):
                return known
        names = ", ".join(known.id for known in saved) or "none"
        raise WorkbenchError(f"There is no saved credential {mask(connection)}. Saved: {names}.")

    def key(self, connection: Connection) -> str | None:
        return self.vault.get(connection.vault_name) if connection.slot else None

    def save(
        self,
        provider_id: str,
        name: str,
        key: str | None,
        endpoint: str | None,
        fields: dict[str, str] | None = None,
        *,
        may_be_used: bool = True,
    ) -> Connection:
        """Add one or change it. What is None stays as it was; a provider's first is the one in use."""
        provider, name, key = find_provider(provider_id), name.strip(), None if key is None else clean_key(key)
        if not _NAME.fullmatch(name) or name == key or holds_secret(name):
            raise WorkbenchError("A name is up to 60 letters, digits, spaces or . @ + - _, and never the key itself.")
        with ExitStack() as on_failure:
            with self.file.editing() as saved:
                siblings = [other for other in saved if other.provider == provider.id]
                old = next((other for other in siblings if other.name == name), None)
                new = _changed(provider, old or Connection(provider.id, name, ""), key, endpoint, fields or {})
                if may_be_used and not any(other.in_use for other in siblings):
                    new = structs.replace(new, in_use=True)
                if key:
                    on_failure.callback(self.vault.delete, new.vault_name)
                    self._keep(new, key)
                saved[:] = [new if other is old else other for other in saved] if old else [*saved, new]
            on_failure.pop_all()
        # The old key goes last, so that a failure on the way leaves it in place.
        if key and old and old.slot:
            self.vault.delete(old.vault_name)
        return new

    def use(self, connection: str) -> None:
        with self.file.editing() as saved:
            chosen = self.find(connection)
            for place, other in enumerate(saved):
                if other.provider == chosen.provider:
                    saved[place] = structs.replace(other, in_use=other == chosen)

    def remove(self, connection: str) -> None:
        """Delete a credential and its key. If it was in use, the provider's next credential takes over."""
        with self.file.editing() as saved:
            gone = self.find(connection)
            # A locked keyring raises here, and a full disk below, both while the key is still there.
            self.key(gone)
            saved.remove(gone)
            heir = next((other for other in saved if other.provider == gone.provider and gone.in_use), None)
            saved[:] = [structs.replace(other, in_use=True) if other is heir else other for other in saved]
        if gone.slot:
            self.vault.delete(gone.vault_name)
        if self.key(gone):
            raise WorkbenchError(f"{gone.id} is removed, but the keyring kept its key, as {gone.vault_name}.")

    def _keep(self, connection: Connection, key: str) -> None:
        self.vault.put(connection.vault_name, key)
        if self.key(connection) != key:
            raise WorkbenchError("The keyring did not keep the key. Nothing was changed.")
