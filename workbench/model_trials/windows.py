"""Models' context windows, from genai-prices."""

from functools import lru_cache

__all__ = ["context_window"]


@lru_cache(maxsize=256)
def context_window(model: str) -> int | None:
    """Look up the window of a provider/model. Where the provider does not list it, the model's name alone decides."""
    from genai_prices.data_snapshot import get_snapshot

    provider, _, name = model.partition("/")
    for provider_id in (provider, None):
        try:
            found = get_snapshot().find_provider_model(name or provider, None, provider_id, None)[1]
        except LookupError:
            continue
        if found.context_window:
            return found.context_window
    return None
