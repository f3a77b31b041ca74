"""Count a hosted request that has no price at the dearest rates in use, so that a new model cannot lift a budget."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from workbench.agents.facets.usage import Tags
from workbench.shared.wording import money
from workbench.spend.ledger import LogOutline
from workbench.spend.price_names import is_local
from workbench.spend.pricing import TariffFor, price
from workbench.spend.rows import Array, row_mask
from workbench.spend.tariffs import Tariff, with_own_prices

__all__ = ["Assumed", "assume_costs", "models_in_use"]

_IN_USE_SECONDS = 30 * 86_400
# These are a large model's list prices, in USD for a million tokens.
_LAST_RESORT = {"input": 5, "output": 25, "cache_read": 0.5, "cache_write": 6.25}


class Assumed(NamedTuple):
    """The rows whose cost is assumed, and the rates that were taken, in words."""

    rows: Array
    rates: str


def models_in_use(outlines: list[LogOutline], midnight: float) -> Iterator[tuple[str, str]]:
    """Give the provider and model of the last 30 days' logs. Nothing is decoded until they are asked for."""
    decode = msgspec.msgpack.Decoder(list[Tags]).decode
    recent = (outline for outline in outlines if outline.newest >= midnight - _IN_USE_SECONDS)
    yield from {(tags.provider, tags.billed_model or tags.model) for log in recent for tags in decode(log.tags)}


def assume_costs(
    cost: Array, tags: list[Tags], rows: dict[str, Array], tariff_for: TariffFor, in_use: Iterable[tuple[str, str]]
) -> Assumed:
    """Fill in `cost` wherever a hosted model's request has none."""
    is_hosted = row_mask(rows, [not is_local(row_tags.provider, row_tags.model) for row_tags in tags])
    is_assumed = np.isnan(cost) & is_hosted
    if not is_assumed.any():
        return Assumed(is_assumed, "")
    tariff, rates = _dearest(tariff_for, in_use)
    unpriced = {name: column[is_assumed] for name, column in rows.items()}
    # A figure in credits or another currency would otherwise stand in the way of the rates.
    unpriced["reported"][:] = np.nan
    cost[is_assumed] = price(tags, unpriced, lambda *_: tariff).cost
    return Assumed(is_assumed, rates)


def _dearest(tariff_for: TariffFor, in_use: Iterable[tuple[str, str]]) -> tuple[Tariff, str]:
    tariffs = [(tariff_for(provider, model, ""), model) for provider, model in sorted(in_use)]
    if paid := [(tariff, model) for tariff, model in tariffs if _dearness(tariff)]:
        tariff, model = max(paid, key=lambda found: _dearness(found[0]))
        return Tariff(periods=((tariff.periods[-1][0],),)), f"the rates of {model}, the dearest model in use"
    rates = f"{money(_LAST_RESORT['input'])} for a million tokens in and {money(_LAST_RESORT['output'])} out"
    return with_own_prices(Tariff(), _LAST_RESORT), rates


def _dearness(tariff: Tariff) -> float:
    """Add the latest prices of a token in and a token out."""
    latest = tariff.periods[-1][0]
    return sum(latest.rates[0][:2]) if latest else 0
