"""The profile's rows in Zed."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET

from workbench.agents.bindings import (
    Binding,
    Bindings,
    Held,
    InexpressibleError,
    converted,
    mapped,
    plain,
    renamed,
    split_model,
    threshold_in,
)
from workbench.agents.zed.compaction import parse_threshold

__all__ = ["FACET", "OUR_PROVIDERS", "ZEDS_PROVIDERS"]

OUR_PROVIDERS, ZEDS_PROVIDERS = {"x_ai": "xai"}, {"xai": "x_ai"}
_DEFAULT_MODEL, _THRESHOLD = "agent.default_model", "agent.auto_compact.threshold"


def _selection(value: str) -> dict[str, str]:
    provider, model = split_model(renamed(value, ZEDS_PROVIDERS))
    return {"provider": provider, "model": model}


def _model_id(selection: Any) -> str | None:
    is_whole = isinstance(selection, dict) and {"provider", "model"} <= selection.keys()
    return renamed(f"{selection['provider']}/{selection['model']}", OUR_PROVIDERS) if is_whole else None


def _model(row: str, key: str) -> Binding:
    return Binding(
        row,
        (key,),
        lambda value, held: {key: held.own_map(key) | _selection(value)},
        lambda held: _model_id(held.get(key)),
    )


def _write_effort(effort: str, held: Held) -> dict[str, Any]:
    if not _model_id(held.get(_DEFAULT_MODEL)):
        raise InexpressibleError("effort is part of its default model, and none is set")
    return {f"{_DEFAULT_MODEL}.effort": effort}


def _exact_threshold(value: Any) -> str | int:
    amount, unit = threshold_in(value, "percent", "used", "left")
    return f"{amount:g}%" if unit == "percent" else int(amount if unit == "used" else -amount)


def _percent(value: Any) -> float | None:
    threshold = parse_threshold(value)
    if threshold is None or threshold.unit != "percent":
        return None
    return int(threshold.amount) if threshold.amount.is_integer() else threshold.amount


def _with_patterns(rules: dict[str, Any]) -> dict[str, Any]:
    return {
        name: [{"pattern": each} if isinstance(each, str) else each for each in rule]
        if isinstance(rule, list)
        else rule
        for name, rule in rules.items()
    }


def _entries(row: str, key: str, convert: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> Binding:
    """Entries that the profile does not name stay as they are."""
    return Binding(
        row,
        (key,),
        lambda value, held: {key: held.own_map(key) | {name: convert(entry) for name, entry in value.items()}},
        lambda held: held.get(key) or {},
    )


FACET = Bindings(
    (
        _model("agent.default_model", _DEFAULT_MODEL),
        Binding(
            "agent.effort",
            (f"{_DEFAULT_MODEL}.effort",),
            _write_effort,
            lambda held: held.get(f"{_DEFAULT_MODEL}.effort"),
            "it counts only while the model's enable_thinking is on",
        ),
        _model("agent.text_model", "agent.thread_summary_model"),
        _model("agent.compaction_model", "agent.compaction_model"),
        *(
            _model(f"features.{name}_model", f"agent.{name}_model")
            for name in ("inline_assistant", "commit_message", "thread_summary", "subagent")
        ),
        plain("features.commit_instructions", "agent.commit_message_instructions"),
        converted(
            "features.inline_alternatives",
            "agent.inline_alternatives",
            lambda models: [*map(_selection, models)],
            lambda held: [*map(_model_id, held)] if isinstance(held, list) else None,
        ),
        plain("features.model_parameters", "agent.model_parameters"),
        plain("features.default_tool_profile", "agent.default_profile"),
        _entries("features.tool_profiles", "agent.profiles"),
        _entries("features.tool_permissions", "agent.tool_permissions.tools", _with_patterns),
        mapped(
            "agent.approvals",
            "agent.tool_permissions.default",
            {"ask": "confirm", "full": "allow"},
            otherwise="no model approves for it",
        ),
        mapped(
            "agent.web_search",
            "agent.tool_permissions.tools.search_web.default",
            {True: UNSET, False: "deny"},
            also={"confirm": True, "allow": True},
        ),
        mapped(
            "agent.sandbox_network",
            "agent.sandbox_permissions.allow_all_hosts",
            {"allow": True, "deny": False},
            "hosts in agent.sandbox_permissions.network_hosts stay reachable",
        ),
        plain("agent.auto_compact", "agent.auto_compact.enabled"),
        converted("agent.auto_compact_threshold", _THRESHOLD, "{}%".format, _percent),
        converted("features.compaction_threshold", _THRESHOLD, _exact_threshold, lambda value: value),
        mapped(
            "general.notifications",
            "agent.notify_when_agent_waiting",
            {True: "primary_screen", False: "never"},
            also={"all_screens": True},
        ),
        mapped(
            "general.notification_sound",
            "agent.play_sound_when_agent_done",
            {True: "always", False: "never"},
            also={"when_hidden": True},
        ),
        plain("interface.edit_diffs", "agent.expand_edit_card", "off folds a diff rather than hiding it"),
        plain("interface.run_receipt", "agent.show_turn_stats", "it shows time and tokens, but no cost"),
        plain("machine.keep_awake", "agent.prevent_idle_sleep"),
    )
)
