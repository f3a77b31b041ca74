"""Accounts as a feature."""

from functools import cached_property

from workbench.accounts.models import Check, ConnectionInfo, KeySource, ListedModel
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.store import Connection, Store
from workbench.errors import WorkbenchError
from workbench.features import Feature

__all__ = ["FEATURE", "AccountsFeature"]


class AccountsFeature(Feature):
    """A connection is named `provider/name`, or by its provider alone for the one in use."""

    name = "accounts"

    @cached_property
    def _store(self) -> Store:
        return Store(self.home)

    def persistent(self) -> bool:
        """False without a secure keyring: a key then ends with this process."""
        return self._store.vault.persistent

    def connections(self) -> list[ConnectionInfo]:
        """By provider: its saved credentials, then its keys in the environment."""
        infos = [self._info(each) for each in self._store.all()] + [
            ConnectionInfo(
                f"{each.id}/${name}", each.id, f"${name}", "", in_use=False, key="environment", variable=name
            )
            for each in PROVIDERS.values()
            for name in each.variables
            if self.home.environ.get(name)
        ]
        return sorted(infos, key=lambda info: [*PROVIDERS].index(info.provider))

    def _info(self, saved: Connection) -> ConnectionInfo:
        source: KeySource = "none"
        if saved.slot:
            try:
                source = "missing" if not self._store.key(saved) else "keyring" if self.persistent() else "memory"
            except WorkbenchError:
                source = "locked"
        variable = saved.variable if saved.slot else None
        return ConnectionInfo(
            saved.id, saved.provider, saved.name, saved.endpoint, saved.in_use, source, saved.fields, variable
        )

    def save(
        self,
        provider: str,
        name: str = "default",
        *,
        key: str | None = None,
        endpoint: str | None = None,
        fields: dict[str, str] | None = None,
    ) -> ConnectionInfo:
        """Add a credential, or change the one of that name. A new endpoint needs its key entered again."""
        return self._info(self._store.save(provider, name, key, endpoint, fields))

    def use(self, connection: str) -> None:
        self._store.use(connection)

    def remove(self, connection: str) -> None:
        self._store.remove(connection)

    def check(self, connection: str, timeout: float = 15) -> Check:
        from workbench.accounts.client import check

        return check(self.home, connection, timeout=timeout)

    def models(self, connection: str, timeout: float = 15) -> list[ListedModel]:
        from workbench.accounts.client import list_models

        return list_models(self.home, connection, timeout=timeout)


FEATURE = AccountsFeature
