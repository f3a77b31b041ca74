"""Each model's rates: the list price under the user's own."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from workbench.home import Home
from workbench.spend import tariffs

if TYPE_CHECKING:
    from workbench.spend.ledger import Ledger

__all__ = ["TariffBook", "own_prices", "own_prices_file"]


def own_prices_file(home: Home) -> Path:
    return home.data / "prices.toml"


def own_prices(home: Home) -> tuple[dict[str, Any], list[str]]:
    """The user's prices, aliases and plans; or none, and what is wrong with their file."""
    # Most people have no such file, and what reads it is slow to import. Any other fault is for that to report.
    try:
        own_prices_file(home).lstat()
    except FileNotFoundError:
        return {}, []
    except OSError:
        pass
    return _read_own_prices(home)


def _read_own_prices(home: Home) -> tuple[dict[str, Any], list[str]]:
    from workbench.files.workspace import Workspace
    from workbench.settings.layers import load_stack
    from workbench.spend.own_prices import PRICES

    stack = load_stack(PRICES, home, Workspace())
    for layer in stack.layers:
        for problem in layer.problems:
            return {}, [f"{layer.spec.name}: {problem.cause.rstrip('.')}; your own prices are not applied"]
    return stack.merged, []


class TariffBook:
    """List prices are kept in the ledger, so that the slow price list is loaded only for a new model."""

    def __init__(self, ledger: "Ledger", own: dict[str, Any]) -> None:
        self._stored = ledger.tariffs(tariffs.edition())
        self._learned: dict[str, bytes] = {}
        self._aliases: dict[str, str] = own.get("aliases", {})
        self._models: dict[str, Any] = own.get("models", {})

    def __call__(self, provider: str, model: str, variant: str) -> tariffs.Tariff:
        alias = self._aliases.get(model)
        listed = self._listed("" if alias else provider, alias or model, variant)
        own = self._models.get(model) or self._models.get(alias or "")
        return tariffs.with_own_prices(listed, own) if own else listed

    def store(self, ledger: "Ledger") -> None:
        if self._learned:
            with ledger.transaction():
                ledger.add_tariffs(tariffs.edition(), self._learned)

    def _listed(self, *name: str) -> tariffs.Tariff:
        key = " ".join(name)
        if key not in self._stored:
            self._stored[key] = self._learned[key] = msgspec.msgpack.encode(tariffs.list_tariff(*name))
        return msgspec.msgpack.decode(self._stored[key], type=tariffs.Tariff)
