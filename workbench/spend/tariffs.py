"""A model's rates over time, taken from genai-prices or from the user's own prices."""

import importlib.util
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

from msgspec import Struct

__all__ = ["LOCAL_PROVIDERS", "RATE_NAMES", "Period", "Tariff", "edition", "list_tariff", "with_own_prices"]

_TOKENS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
# Rates are USD for one of each. Tokens are priced by the million, and the others by the thousand.
RATE_NAMES = (*_TOKENS, "web_search", "request")
_LIBRARY_NAMES = (*(f"{name}_mtok" for name in _TOKENS), "web_searches_kcount", "requests_kcount")
# What a missing rate falls back to, as in genai-prices.
_FALLBACKS = {"cache_read": "input", "cache_write": "input", "cache_write_1h": "cache_write"}
LOCAL_PROVIDERS = {"ollama", "lmstudio", "llama.cpp", "oss", "local"}
# Anthropic's pricing page: US-only inference costs this many times each token rate. The library lacks it.
_US_ONLY, _US_ONLY_FACTOR = ("inference_geo", "us"), 1.1
_FORMAT = 2
_DAY_SECONDS = 86_400


class Period(Struct, frozen=True, array_like=True):
    """Rates for a request whose whole prompt is above each threshold; the first threshold is -1."""

    thresholds: tuple[int, ...]
    rates: tuple[tuple[float, ...], ...]
    lacks_variant: bool = False
    is_own: bool = False


class Tariff(Struct, frozen=True, array_like=True):
    """`periods[i][j]` holds from `starts[i]`, each day from `day_starts[j]` seconds after midnight UTC."""

    starts: tuple[float, ...] = (float("-inf"),)
    day_starts: tuple[float, ...] = (0.0,)
    periods: tuple[tuple[Period | None, ...], ...] = ((None,),)
    is_providers_own: bool = False
    """Whether the price is of the provider that the log names, and not only of a model by that name."""


def edition() -> str:
    """Changes with the installed prices. Found without importing them, which is slow."""
    spec = importlib.util.find_spec("genai_prices")
    status = Path(spec.origin if spec and spec.origin else "").with_name("data.py").stat()
    return f"{_FORMAT} {status.st_size} {status.st_mtime_ns}"


def list_tariff(provider: str, model: str, variant: str) -> Tariff:
    """The published prices, or a tariff with no rates if the model is unknown."""
    found = _find(provider, model)
    if found is None:
        return Tariff()
    info, is_providers_own = found
    conditional = info.prices if isinstance(info.prices, list) else []
    constraints = [each.constraint for each in (*conditional, *(info.price_variants or ())) if each.constraint]
    days = sorted({each.start_date for each in constraints if hasattr(each, "start_date")})
    times = [
        moment for each in constraints if hasattr(each, "start_time") for moment in (each.start_time, each.end_time)
    ]
    day_starts = sorted({0.0, *(_midnight(date(2000, 1, 1), moment) % _DAY_SECONDS for moment in times)})
    starts = [_midnight(day) for day in days]
    context = dict(condition.partition("=")[::2] for condition in variant.split(",") if condition)
    periods = tuple(
        tuple(_period(info, datetime.fromtimestamp(start + offset, UTC), context) for offset in day_starts)
        for start in (0.0, *starts)
    )
    return Tariff((float("-inf"), *starts), tuple(day_starts), periods, is_providers_own)


def _midnight(day: date, moment: time = time.min) -> float:
    return datetime.combine(day, moment, moment.tzinfo or UTC).timestamp()


def _find(provider: str, model: str) -> tuple[Any, bool] | None:
    if not model or provider in LOCAL_PROVIDERS:
        return None
    from genai_prices.data_snapshot import get_snapshot

    prefix, _, bare = model.rpartition("/")
    # Zed lists a model a second time, with thinking switched on.
    plain = bare.removesuffix("-latest").removesuffix("-thinking")
    bedrock = "aws" if "anthropic." in model else None
    attempts = [(provider or None, model), (prefix or bedrock, bare), (None, bare), (None, plain)]
    for number, (provider_id, name) in enumerate(attempts):
        with suppress(LookupError):
            return get_snapshot().find_provider_model(name, None, provider_id, None)[1], number == 0 and bool(provider)
    return None


def _period(info: Any, moment: datetime, context: dict[str, str]) -> Period | None:
    prices = info.get_prices(moment, context)
    listed = [getattr(prices, name) for name in _LIBRARY_NAMES]
    if listed[0] is None and listed[1] is None:
        return None
    thresholds = sorted({-1, *(tier.start for price in listed for tier in getattr(price, "tiers", ()))})

    def above(price: Any, threshold: int) -> float | None:
        if not hasattr(price, "tiers"):
            return None if price is None else float(price)
        return float(next((tier.price for tier in reversed(price.tiers) if tier.start <= threshold), price.base))

    # The library silently gives the standard price for a variant that it lacks.
    active = (v for v in info.price_variants or () if v.constraint is None or v.constraint.active(moment))
    lacking = context.items() - {condition for variant in active for condition in variant.when.items()}
    factor = _US_ONLY_FACTOR if _US_ONLY in lacking else 1
    rates = (
        _rates({name: above(price, threshold) for name, price in zip(RATE_NAMES, listed, strict=True)}, factor)
        for threshold in thresholds
    )
    return Period(tuple(thresholds), tuple(rates), bool(lacking - {_US_ONLY}))


def _rates(prices: dict[str, float | None], token_factor: float = 1) -> tuple[float, ...]:
    filled: dict[str, float] = {}
    for name in RATE_NAMES:
        price = prices.get(name)
        filled[name] = filled.get(_FALLBACKS.get(name, ""), 0.0) if price is None else price
    return tuple(price / 1e6 * token_factor if name in _TOKENS else price / 1e3 for name, price in filled.items())


def with_own_prices(listed: Tariff, own: dict[str, Any]) -> Tariff:
    """The user's prices hold throughout; dated ones hold from their day, and leave what came before."""

    def periods(prices: dict[str, Any]) -> tuple[Period, ...]:
        return (Period((-1,), (_rates(prices),), is_own=True),) * len(listed.day_starts)

    dated = {_midnight(date.fromisoformat(day)): periods(prices) for day, prices in own.get("from", {}).items()}
    earlier = {float("-inf"): periods(own)} if "input" in own else dict(zip(listed.starts, listed.periods, strict=True))
    first = min(dated, default=float("inf"))
    schedule = sorted(({start: each for start, each in earlier.items() if start < first} | dated).items())
    starts, by_start = zip(*schedule, strict=True)
    return Tariff(starts, listed.day_starts, by_start, listed.is_providers_own)
