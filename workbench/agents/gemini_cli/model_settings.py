"""Gemini CLI's model rows."""

from typing import Any

from workbench.agents.facets.model_settings import OneProviderRows, Settings
from workbench.files.keys import lookup

__all__ = ["FACET"]


class GeminiModels(OneProviderRows):
    """Reads model names. `auto` names none, since a router then chooses for each prompt."""

    rows = dict.fromkeys(("model.name", "agents.browser.visualModel"))
    main = "model.name"

    def only_provider(self, settings: Settings) -> str:
        return "vertex" if lookup(settings, ("security", "auth", "selectedType")) == "vertex-ai" else "google"

    def read(self, value: Any, settings: Settings) -> str | None:
        return None if str(value).startswith("auto") else super().read(value, settings)

    def family(self, name: str) -> str | None:
        return rf"gemini-([\d.]+)-{name}(?:-preview)?" if name in {"pro", "flash", "flash-lite"} else None


FACET = GeminiModels()
