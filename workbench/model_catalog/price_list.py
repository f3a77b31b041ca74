"""The models that genai-prices lists for the providers that take a credential."""

import re
from contextlib import suppress
from functools import cache

from genai_prices.data_snapshot import get_snapshot

from workbench.accounts.models import ListedModel

__all__ = ["price_provider", "priced_models", "variants"]

_PROVIDERS = ("anthropic", "openai", "google", "vertex", "xai", "openrouter", "mistral", "deepseek")
_ITS_NAMES = {"vertex": "google", "xai": "x-ai"}
_NOT_FOR_CHAT = ("embed", "tts", "transcribe", "whisper", "image", "moderation", "realtime", "audio", "-live", "ocr")


def price_provider(provider: str) -> str:
    return _ITS_NAMES.get(provider, provider)


def _version(name: str) -> list[int]:
    """Only to put later models first. Dates and sizes are longer numbers, or have a unit."""
    return [int(digit) for digit in re.findall(r"(?<![\d/])\d(?![\dbkmx])", name)]


@cache
def priced_models() -> dict[str, list[ListedModel]]:
    listed = {each.id: each.models for each in get_snapshot().providers}
    return {
        provider: [
            ListedModel(model.id, model.name or model.id, model.context_window)
            for model in sorted(
                listed.get(price_provider(provider), ()), key=lambda each: _version(each.id), reverse=True
            )
            if not model.deprecated
            and not any(word in model.id for word in _NOT_FOR_CHAT)
            # Google's list also has other makers' models, which are reached by other APIs.
            and (price_provider(provider) != "google" or model.id.startswith(("gemini", "gemma")))
        ]
        for provider in _PROVIDERS
    }


def variants(provider: str, name: str) -> list[str]:
    """Ways of asking that have rates of their own, such as batches, as a tariff names them."""
    with suppress(LookupError):
        model = get_snapshot().find_provider_model(name, None, price_provider(provider), None)[1]
        spelled = (",".join(f"{key}={value}" for key, value in v.when.items()) for v in model.price_variants or ())
        return [*dict.fromkeys(spelled)]
    return []
