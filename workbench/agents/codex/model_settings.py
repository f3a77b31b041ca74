"""Codex's model rows and `model_providers`."""

from typing import Any

from workbench.agents.codex.adapter import RESERVED_PROVIDERS
from workbench.agents.facets.model_settings import Endpoint, OneProviderRows, Settings, members
from workbench.files.keys import KeyPath, lookup

__all__ = ["FACET"]


class CodexModels(OneProviderRows):
    """Reads model names, all of which are asked of the one `model_provider`."""

    rows = {
        **dict.fromkeys(("model", "memories.consolidation_model", "memories.extract_model")),
        **dict.fromkeys(("review_model", "agents.default_subagent_model"), "model"),
    }
    main = "model"
    uses_responses = True
    takes_endpoints = True

    def only_provider(self, settings: Settings) -> str:
        return str(settings.get("model_provider") or "openai")

    def endpoints(self, settings: Settings) -> list[Endpoint]:
        own = [Endpoint(name, block.get("base_url"), []) for name, block in members(settings.get("model_providers"))]
        return own + ([Endpoint("openai", address, [])] if (address := settings.get("openai_base_url")) else [])

    def endpoint_id(self, provider: str) -> str:
        return f"{provider}-local" if provider in RESERVED_PROVIDERS else provider

    def connect(self, endpoint: Endpoint, settings: Settings, notes: list[str]) -> dict[KeyPath, Any]:
        block = ("model_providers", endpoint.provider)
        notes.append(f"Codex uses it once model_provider is {endpoint.provider}. It has to serve the Responses API.")
        values: dict[KeyPath, Any] = {
            (*block, "name"): lookup(settings, (*block, "name")) or endpoint.provider,
            (*block, "base_url"): endpoint.address,
        }
        if endpoint.variable:
            values[*block, "env_key"] = endpoint.variable
            notes.append(f"Codex reads the key from {endpoint.variable}, which `workbench run` sets.")
        return values


FACET = CodexModels()
