"""Which settings name a model, and which model a row comes to."""

import re
from typing import Any, ClassVar, NamedTuple

from workbench.agents.contract import Agent
from workbench.agents.facets.model_settings import ModelRows, Settings
from workbench.files.keys import lookup, parse_key

__all__ = ["Meaning", "meanings", "rows_of"]

_DEFAULT, _TEXT = "agent.default_model", "agent.text_model"


class _ProfileRows(ModelRows):
    lists = ("features.inline_alternatives",)
    rows: ClassVar = {
        **dict.fromkeys((_DEFAULT, _TEXT, "agent.decision_model", "zide.default_model", "zide.ask_model", *lists)),
        **{f"features.{name}_model": _DEFAULT for name in ("inline_assistant", "commit_message", "subagent")},
        "features.thread_summary_model": _TEXT,
        "agent.compaction_model": _DEFAULT,
    }
    main = _DEFAULT
    compaction = "agent.compaction_model"


class Meaning(NamedTuple):
    """A model, and how a row came to it if that is not plain."""

    model: str
    how: str


def rows_of(agent: Agent) -> ModelRows | None:
    return _ProfileRows() if agent.id == "profile" else agent.facet(ModelRows)


def meanings(rows: ModelRows, settings: Settings, key: str) -> list[Meaning]:
    """List the models that a row comes to. There are none where the agent chooses for itself."""
    value: Any = lookup(settings, parse_key(key))
    named = [model for item in (value if isinstance(value, list) else [value]) if (model := rows.read(item, settings))]
    if not named and (followed := rows.rows[key]):
        inherited = meanings(rows, settings, followed)
        return [Meaning(model, f"Unset, so it follows {followed}. {how}".strip()) for model, how in inherited]
    return [_without_alias(rows, model) for model in named]


def _without_alias(rows: ModelRows, model: str) -> Meaning:
    provider, _, name = model.partition("/")
    if pattern := rows.family(name):
        from workbench.model_catalog.price_list import priced_models

        found = [match for listed in priced_models().get(provider, ()) if (match := re.fullmatch(pattern, listed.id))]
        if latest := max(found, key=lambda match: [*map(int, re.findall(r"\d+", match[1]))], default=None):
            return Meaning(f"{provider}/{latest[0]}", f"The alias {name} is taken as the latest in the price list.")
    return Meaning(model, "")
