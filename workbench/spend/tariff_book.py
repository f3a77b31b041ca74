"""Each model's rates: the list price under the user's own."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from workbench.errors import FileError
from workbench.home import Home
from workbench.spend import price_lists, tariffs

if TYPE_CHECKING:
    from workbench.spend.ledger import Ledger

__all__ = ["TariffBook", "own_prices", "own_prices_file"]


def own_prices_file(home: Home) -> Path:
    return home.data / "prices.toml"


def own_prices(home: Home) -> tuple[dict[str, Any], list[str]]:
    """Give the user's prices, aliases, plans and `update` of the list, and say what is wrong with any left out."""
    own, problems = ({}, []) if _is_absent(own_prices_file(home)) else _read_own_prices(home)
    if update := price_lists.update_in_use(home):
        try:
            price_lists.whole_update(update)
        except FileError as error:
            return own, [*problems, f"{error}; the installed prices are used until you update them again"]
        return own | {"update": update}, problems
    return own, problems


def _is_absent(file: Path) -> bool:
    """Tell cheaply that there is no such file, as for most people, since what reads it is slow to import."""
    try:
        file.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _read_own_prices(home: Home) -> tuple[dict[str, Any], list[str]]:
    from workbench.agents.layers import load_stack
    from workbench.files.workspace import Workspace
    from workbench.spend.own_prices import PRICES

    stack = load_stack(PRICES, home, Workspace())
    for layer in stack.layers:
        for problem in layer.problems:
            return {}, [f"{layer.spec.name}: {problem.cause.rstrip('.')}; your own prices are not applied"]
    return stack.merged, []


class TariffBook:
    """Gives a model's tariff. List prices are kept in the ledger, so the slow list is loaded only for a new model."""

    def __init__(self, ledger: "Ledger | None", own: dict[str, Any]) -> None:
        self._update: str = own.get("update", "")
        self._edition = tariffs.edition(self._update)
        self._stored = ledger.tariffs(self._edition) if ledger else {}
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
                ledger.add_tariffs(self._edition, self._learned)

    def _listed(self, provider: str, model: str, variant: str) -> tariffs.Tariff:
        key = f"{provider} {model} {variant}"
        if key not in self._stored:
            tariff = tariffs.list_tariff(provider, model, variant, self._update)
            self._stored[key] = self._learned[key] = msgspec.msgpack.encode(tariff)
        return msgspec.msgpack.decode(self._stored[key], type=tariffs.Tariff)
