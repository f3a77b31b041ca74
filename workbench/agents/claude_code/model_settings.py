"""Claude Code's model rows."""

from typing import Any

from workbench.agents.claude_code.model_names import LATEST, unaliased
from workbench.agents.facets.model_settings import Endpoint, OneProviderRows, Settings
from workbench.files.keys import lookup

__all__ = ["FACET"]


class ClaudeCodeModels(OneProviderRows):
    """Reads model names, where an alias means the latest of a family unless a variable pins it."""

    lists = ("fallbackModel", "availableModels")
    rows = dict.fromkeys(("model", "advisorModel", "teammateDefaultModel", *lists))
    main = "model"

    def only_provider(self, settings: Settings) -> str:  # noqa: ARG002
        return "anthropic"

    def read(self, value: Any, settings: Settings) -> str | None:
        if not isinstance(value, str) or value in {"default", "best", "inherit"}:
            return None
        name = value.removesuffix("[1m]").replace("opusplan", "opus")
        return super().read(unaliased(name, lookup(settings, ("env",))), settings)

    def family(self, name: str) -> str | None:
        return rf"claude-{name}-(\d+(?:-\d)?)" if name in LATEST else None

    def endpoints(self, settings: Settings) -> list[Endpoint]:
        address = lookup(settings, ("env", "ANTHROPIC_BASE_URL"))
        return [Endpoint("anthropic", address, [])] if isinstance(address, str) and address else []


FACET = ClaudeCodeModels()
