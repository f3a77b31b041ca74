"""Join what endpoints list, what agents' settings declare and what the price list knows."""

import re
from collections.abc import Iterator
from functools import cached_property

from workbench.accounts.endpoints import is_loopback, same_endpoint
from workbench.accounts.providers import PROVIDERS
from workbench.accounts.records import ConnectionInfo
from workbench.agents.facets.model_settings import Endpoint, ListedModel
from workbench.files.masking import mask
from workbench.home import Home
from workbench.model_catalog.discovered import recall
from workbench.model_catalog.records import Model
from workbench.model_trials.windows import context_window

__all__ = ["Catalog", "provider_id"]

_DATE = re.compile(r"-\d{8}$")


def provider_id(connection: ConnectionInfo) -> str:
    """Give the provider by which agents know a connection. One of no known provider goes by its own name."""
    if PROVIDERS[connection.provider].endpoint:
        return connection.provider
    name = re.sub(r"[^a-z0-9]+", "-", connection.name.lower()).strip("-")
    return name if name[:1].isalpha() and name not in PROVIDERS else f"endpoint-{name}"


class Catalog:
    """Every known model. `declared` are the providers in the settings of the agents that it is for."""

    def __init__(self, home: Home, connections: list[ConnectionInfo], declared: list[Endpoint]) -> None:
        self._home, self._declared = home, declared
        self._connections = sorted(connections, key=lambda connection: not connection.in_use)

    def address(self, provider: str) -> str | None:
        """Where the settings send a provider's requests, if they say."""
        addresses = (endpoint.address for endpoint in self._declared if endpoint.provider == provider)
        return next(filter(None, addresses), None)

    def connections(self, provider: str) -> list[ConnectionInfo]:
        """Return the saved ones that reach a provider, with the one in use first.

        An address in the settings only chooses among them. Nothing is ever sent to it as such.
        """
        address, saved = self.address(provider), [info for info in self._connections if info.saved]
        if address:
            saved = [info for info in saved if same_endpoint(info.endpoint, address)]
        return [info for info in saved if provider_id(info) == provider] or (saved if address else [])

    def _listings(self, provider: str, discovered: list[ListedModel]) -> Iterator[tuple[str, list[ListedModel]]]:
        """Give each source's models. The user's own word on a limit comes first, then the endpoint's."""
        from workbench.model_catalog.price_list import priced_models

        yield from (("settings", endpoint.models) for endpoint in self._declared if endpoint.provider == provider)
        yield "discovered", discovered
        yield "price list", priced_models().get(provider, [])

    def _models_of(self, provider: str, *more: str) -> list[Model]:
        connections = self.connections(provider)
        in_use = next(iter(connections), None)
        discovered = [(model, saved) for saved in connections for model in recall(self._home, saved)]
        listed_by = {model.id: saved for model, saved in reversed(discovered)}
        # The price list keeps retired models, so the list of the credential in use has the last word.
        served = {*listed_by, *(_DATE.sub("", name) for name in listed_by)} if in_use in listed_by.values() else None
        listings: dict[str, list[tuple[str, ListedModel]]] = {name: [] for name in more}
        for source, models in self._listings(provider, [model for model, _ in discovered]):
            for model in models:
                if source != "price list" or served is None or model.id in served or model.id in listings:
                    listings.setdefault(model.id, []).append((source, model))
        return [self._model(provider, name, listed, listed_by.get(name, in_use)) for name, listed in listings.items()]

    def _model(
        self, provider: str, name: str, listed: list[tuple[str, ListedModel]], connection: ConnectionInfo | None
    ) -> Model:
        is_local = is_loopback(connection.endpoint if connection else self.address(provider) or "")
        in_environment = any(info.provider == provider and not info.saved for info in self._connections)
        is_open = in_environment or (connection.usable if connection else is_local)
        return Model(
            mask(f"{provider}/{name}", certain=True),
            mask(provider, certain=True),
            mask(next((model.name for _, model in listed if model.name != name), name), certain=True),
            [*dict.fromkeys(source for source, _ in listed)],
            next((model.context for _, model in listed if model.context), None),
            next((model.output for _, model in listed if model.output), None),
            not is_open,
            connection.id if connection else None,
            # A known provider on this computer is a proxy, and is still paid for.
            PROVIDERS[provider].local if provider in PROVIDERS else is_local,
        )

    def providers(self) -> list[str]:
        """Name every provider, also those that have no model yet."""
        own = [*map(provider_id, self._connections), *(endpoint.provider for endpoint in self._declared)]
        return [*dict.fromkeys([*own, *PROVIDERS])]

    @cached_property
    def models(self) -> list[Model]:
        """All models: first those that can be used, and among them first those that are known to be there."""
        models = [model for provider in self.providers() for model in self._models_of(provider)]
        return sorted(models, key=lambda model: (model.locked, model.sources == ["price list"]))

    def find(self, model: str) -> Model:
        """Describe any model, listed or not."""
        provider, _, name = model.partition("/")
        return self._models_of(provider, name)[0]

    def window(self, model: str) -> int | None:
        """Give a model's context window. A local server's is what it was started with, whatever the model can take."""
        found = self.find(model)
        return found.context or (None if found.local else context_window(model))
