"""OpenCode's model rows and `provider` map."""

from typing import Any

from workbench.agents.facets.bindings import renamed
from workbench.agents.facets.model_settings import Endpoint, ListedModel, ModelRows, Settings, members, whole_number
from workbench.agents.opencode.bindings import ITS_PROVIDERS
from workbench.files.keys import KeyPath, lookup

__all__ = ["FACET"]

_FOLLOWERS = ("build", "plan", "general", "explore", "summary", "compaction")
_OURS = {its: ours for ours, its in ITS_PROVIDERS.items()}


class OpenCodeModels(ModelRows):
    """Reads model rows and adds providers, each of which names the AI SDK package that talks to it."""

    rows = {
        "model": None,
        "small_model": None,
        "agent.title.model": "small_model",
        **{f"agent.{name}.model": "model" for name in _FOLLOWERS},
        **{f"mode.{name}.model": f"agent.{name}.model" for name in ("build", "plan")},
    }
    main = "model"
    compaction = "agent.compaction.model"
    takes_endpoints = True

    def read(self, value: Any, settings: Settings) -> str | None:
        return renamed(value, _OURS) if super().read(value, settings) else None

    def write(self, model: str, current: Any) -> Any:  # noqa: ARG002
        return renamed(model, ITS_PROVIDERS)

    def endpoints(self, settings: Settings) -> list[Endpoint]:
        return [
            Endpoint(
                _OURS.get(name, name),
                lookup(block, ("options", "baseURL")) or None,
                [_model(model_id, entry) for model_id, entry in members(block.get("models"))],
            )
            for name, block in members(settings.get("provider"))
        ]

    def connect(self, endpoint: Endpoint, settings: Settings, notes: list[str]) -> dict[KeyPath, Any]:
        block = ("provider", endpoint.provider)
        values: dict[KeyPath, Any] = {
            (*block, "npm"): lookup(settings, (*block, "npm")) or "@ai-sdk/openai-compatible",
            (*block, "options", "baseURL"): endpoint.address,
        }
        if endpoint.variable:
            values[*block, "options", "apiKey"] = f"{{env:{endpoint.variable}}}"
            notes.append(f"OpenCode reads the key from {endpoint.variable}, which `workbench run` sets.")
        kept = dict(members(lookup(settings, (*block, "models"))))
        added = {model.id: _entry(model) for model in endpoint.models if model.id not in kept}
        if not all(added.values()):
            notes.append("OpenCode takes a model's context and output limits only together, so some have neither.")
        return values | {(*block, "models", name): entry for name, entry in added.items()}


def _model(name: str, entry: Settings) -> ListedModel:
    limits = (whole_number(lookup(entry, ("limit", part))) for part in ("context", "output"))
    return ListedModel(name, str(entry.get("name", name)), *limits)


def _entry(model: ListedModel) -> Settings:
    return {"limit": {"context": model.context, "output": model.output}} if model.context and model.output else {}


FACET = OpenCodeModels()
