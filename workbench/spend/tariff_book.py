"""Each model's rates: the list price under the user's own."""

from typing import Any

import msgspec

from workbench.errors import FileError
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.settings.layers import load_stack
from workbench.spend import tariffs
from workbench.spend.ledger import open_ledger
from workbench.spend.own_prices import PRICES

__all__ = ["TariffBook", "own_prices"]


def own_prices(home: Home) -> dict[str, Any]:
    stack = load_stack(PRICES, home, Workspace())
    for layer in stack.layers:
        for problem in layer.problems:
            raise FileError(layer.spec.name, problem.cause)
    return stack.merged


class TariffBook:
    """List prices are kept in the ledger, so that the slow price list is loaded only for a new model."""

    def __init__(self, home: Home, stored: dict[str, bytes], own: dict[str, Any]) -> None:
        self._home = home
        self._stored = stored
        self._aliases: dict[str, str] = own.get("aliases", {})
        self._models: dict[str, Any] = own.get("models", {})

    def __call__(self, provider: str, model: str, variant: str) -> tariffs.Tariff:
        alias = self._aliases.get(model)
        listed = self._listed("" if alias else provider, alias or model, variant)
        own = self._models.get(model) or self._models.get(alias or "")
        return tariffs.with_own_prices(listed, own) if own else listed

    def _listed(self, *name: str) -> tariffs.Tariff:
        key = " ".join(name)
        if key not in self._stored:
            self._stored[key] = msgspec.msgpack.encode(tariffs.list_tariff(*name))
            with open_ledger(self._home) as ledger:
                ledger.add_tariff(key, tariffs.edition(), self._stored[key])
        return msgspec.msgpack.decode(self._stored[key], type=tariffs.Tariff)
