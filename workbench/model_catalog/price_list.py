"""The models that genai-prices lists for the providers that take a credential."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ClauseEquals, ClauseOr, MatchLogic, ModelInfo

from workbench.agents.facets.model_settings import ListedModel

__all__ = ["price_provider", "priced_models", "variants"]

# An entry's id is only a label. It may be a prefix, a family, or the name by which a reseller knows the model,
# so an entry is offered by the first of its names that is spelled as the provider's own API spells them.
_GEMINI = r"gemini-[2-9][\d.]*-[a-z-]+|gemini-helium"
_SPELLINGS = {
    "anthropic": r"claude-[a-z]+-\d+(-\d)?",
    "openai": r"(?!gpt-5\.3(-chat)?$)(gpt-\d[\d.]*o?|o\d)(-[a-z]+)*",
    "google": rf"{_GEMINI}|gemma-[4-9].*-it",
    "vertex": _GEMINI,
    "xai": r"(?!grok-4\.20$)grok-[\w.-]+",
    "openrouter": r"[^/]+/.+",
    "mistral": r"[a-z]+(-[a-z]+|-\d+b)?-(latest|\d{4})|mistral-(\d-[a-z]+|large-\d)|zai-.+",
    "deepseek": r"deepseek(-v\d)?-[a-z]+",
}
_PROVIDER_IDS = {"vertex": "google", "xai": "x-ai"}
_NOT_FOR_CHAT = re.compile(
    r"embed|tts|transcribe|whisper|image|moderation|realtime|audio|voice|-live|ocr|turbo-instruct"
)


def price_provider(provider: str) -> str:
    return _PROVIDER_IDS.get(provider, provider)


def _version(name: str) -> list[int]:
    """Give a key that puts later models first. Dates and sizes are longer numbers, or have a unit."""
    return [int(digit) for digit in re.findall(r"(?<![\d/])\d(?![\dbkmx])", name)]


def _exact_names(match: MatchLogic) -> Iterator[str]:
    if isinstance(match, ClauseEquals):
        yield match.equals
    elif isinstance(match, ClauseOr):
        for clause in match.or_:
            yield from _exact_names(clause)


def _api_name(provider: str, model: ModelInfo) -> str | None:
    names = (name for name in (model.id, *_exact_names(model.match)) if re.fullmatch(_SPELLINGS[provider], name))
    return next(filter(model.is_match, names), None)


@cache
def priced_models() -> dict[str, list[ListedModel]]:
    listed = {provider.id: provider.models for provider in get_snapshot().providers}
    return {
        provider: [
            ListedModel(name, model.name or name, model.context_window)
            for model in sorted(
                listed.get(price_provider(provider), ()), key=lambda model: _version(model.id), reverse=True
            )
            if not model.deprecated and not _NOT_FOR_CHAT.search(model.id) and (name := _api_name(provider, model))
        ]
        for provider in _SPELLINGS
    }


def variants(provider: str, name: str) -> list[str]:
    """Ways of asking that have rates of their own, such as batches, as a tariff names them."""
    with suppress(LookupError):
        model = get_snapshot().find_provider_model(name, None, price_provider(provider), None)[1]
        conditions = (variant.when.items() for variant in model.price_variants or ())
        return [*dict.fromkeys(",".join(f"{key}={value}" for key, value in when) for when in conditions)]
    return []
