"""Fetch newer list prices, when the user asks for them."""

from typing import Any

from workbench.errors import FileError
from workbench.files.downloading import download
from workbench.files.masking import mask
from workbench.home import Home
from workbench.spend import price_lists
from workbench.spend.price_lists import PriceUpdate
from workbench.spend.price_names import PriceListEntry
from workbench.spend.tariffs import Tariff, tariff_of

__all__ = ["update_prices"]

_SECONDS = 60


def update_prices(home: Home, url: str | None) -> PriceUpdate:
    """Download a list, and keep it only once every price in it has been read, so that a bad one changes nothing."""
    if url is None:
        from genai_prices import UpdatePrices

        url = UpdatePrices().url
    shown = mask(url.partition("?")[0])
    content = download(url, price_lists.MOST_BYTES, _SECONDS, "application/json")
    try:
        after = _tariffs(price_lists.parse(content))
    except (ValueError, TypeError, LookupError, AttributeError, ImportError, RecursionError):
        cause = "did not answer with a price list that this release of genai-prices can read"
        raise FileError(shown, f"{cause}; the prices are unchanged") from None
    rates = [rate for tariff in after.values() for rate in _rates(tariff)]
    if not rates or not all(0 <= rate < float("inf") for rate in rates):
        raise FileError(shown, "answered with no prices, or with impossible ones; the prices are unchanged")
    before = (price_lists.ask(_tariffs, "") or {}) | (price_lists.ask(_tariffs, price_lists.update_in_use(home)) or {})
    price_lists.keep_update(home, content)
    changed = [name for name in after.keys() & before.keys() if after[name] != before[name]]
    return PriceUpdate(len(after), len(after.keys() - before.keys()), len(changed))


def _tariffs(snapshot: Any) -> dict[tuple[str, str], Tariff]:
    return {
        (provider.id, model.id): tariff_of(PriceListEntry(model), "")
        for provider in snapshot.providers
        for model in provider.models
    }


def _rates(tariff: Tariff) -> list[float]:
    periods = (period for by_time in tariff.periods for period in by_time if period)
    return [rate for period in periods for tier in period.rates for rate in tier]
