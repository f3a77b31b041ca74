"""Zed's model rows and `language_models`."""

import re
from typing import Any

from workbench.agents.facets.model_settings import Endpoint, ListedModel, ModelRows, Settings, members, whole_number
from workbench.agents.zed.bindings import OUR_PROVIDERS, ZEDS_PROVIDERS
from workbench.errors import WorkbenchError
from workbench.files.keys import KeyPath, items_at, lookup

__all__ = ["COMPATIBLE", "FACET", "OWN_APIS", "key_variable"]

_DEFAULT = "agent.default_model"
_FEATURES = ("inline_assistant", "commit_message", "thread_summary", "subagent", "compaction")
_BLOCKS = {"open_router": "openrouter", "bedrock": "amazon-bedrock", **OUR_PROVIDERS}
COMPATIBLE = ("openai_compatible", "anthropic_compatible")
# Zed speaks these servers' own APIs, which lie beside the OpenAI-compatible /v1.
OWN_APIS = {"ollama": "", "lmstudio": "/api/v0"}
# Zed parts words as the convert_case crate does: also at a capital, and on both sides of a number.
_WORD_BREAK = re.compile(r"[ _-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[A-Za-z])")


class ZedModels(ModelRows):
    """Zed names a model by an object of `provider` and `model`."""

    lists = ("agent.favorite_models", "agent.inline_alternatives")
    rows = {**dict.fromkeys((_DEFAULT, *lists)), **{f"agent.{name}_model": _DEFAULT for name in _FEATURES}}
    main = _DEFAULT
    compaction = "agent.compaction_model"
    takes_endpoints = True

    def read(self, value: Any, settings: Settings) -> str | None:  # noqa: ARG002
        provider, model = (lookup(value, (part,)) for part in ("provider", "model"))
        return f"{OUR_PROVIDERS.get(provider, provider)}/{model}" if isinstance(provider, str) and model else None

    def write(self, model: str, current: Any) -> Any:
        provider, _, name = model.partition("/")
        kept = current if isinstance(current, dict) else {}
        return kept | {"provider": ZEDS_PROVIDERS.get(provider, provider), "model": name}

    def endpoints(self, settings: Settings) -> list[Endpoint]:
        blocks = dict(members(settings.get("language_models")))
        named = [(_BLOCKS.get(name, name), block) for name, block in blocks.items() if name not in COMPATIBLE]
        named += [member for kind in COMPATIBLE for member in members(blocks.get(kind))]
        return [Endpoint(name, _address(name, block), _models(block)) for name, block in named]

    def connect(self, endpoint: Endpoint, settings: Settings, notes: list[str]) -> dict[KeyPath, Any]:
        provider, address = endpoint.provider, endpoint.address or ""
        if endpoint.variable:
            notes.append(f"Zed keeps keys itself: enter this one for {provider} under LLM Providers in its settings.")
        elif provider not in OWN_APIS:
            notes.append(
                f"Zed offers no model of {provider} until it has a key, though this server needs none. "
                f"Enter any word as its key under LLM Providers in Zed's settings, or in {key_variable(provider)}."
            )
        if provider in OWN_APIS:
            return {("language_models", provider, "api_url"): address.removesuffix("/v1") + OWN_APIS[provider]}
        block = ("language_models", "openai_compatible", provider)
        kept = items_at(settings, (*block, "available_models"))
        names = [lookup(entry, ("name",)) for entry in kept]
        added = [model for model in endpoint.models if model.id not in names]
        if unknown := [model.id for model in added if not model.context]:
            raise WorkbenchError(f"Zed needs a context window, and none is known for {unknown[0]}. Give one.")
        entries = [
            {"name": model.id, "max_tokens": model.context}
            | ({"max_output_tokens": model.output} if model.output else {})
            for model in added
        ]
        return {(*block, "api_url"): address, (*block, "available_models"): [*kept, *entries]}


def key_variable(provider: str) -> str:
    """Return the variable in which Zed looks for the key of a compatible provider."""
    return _WORD_BREAK.sub("_", f"{provider}_API_KEY").lstrip("_").upper()


def _address(provider: str, block: Settings) -> str | None:
    address = block.get("api_url")
    return address.rstrip("/").removesuffix(OWN_APIS.get(provider, "")) if isinstance(address, str) else None


def _models(block: Settings) -> list[ListedModel]:
    return [
        ListedModel(
            model["name"],
            str(model.get("display_name", model["name"])),
            whole_number(model.get("max_tokens")),
            whole_number(model.get("max_output_tokens")),
        )
        for model in items_at(block, ("available_models",))
        if isinstance(lookup(model, ("name",)), str)
    ]


FACET = ZedModels()
