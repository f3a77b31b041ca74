"""The profile's rows in Codex."""

from typing import Any

from workbench.agents.bindings import (
    Binding,
    Bindings,
    BlockedError,
    Held,
    InexpressibleError,
    converted,
    mapped,
    own_model,
    plain,
    threshold_in,
)

__all__ = ["FACET"]

_POLICY, _REVIEWER = "approval_policy", "approvals_reviewer"
_MODE, _NETWORK = "sandbox_mode", "sandbox_workspace_write.network_access"


def _provider(held: Held) -> str:
    return str(held.get("model_provider") or "openai")


def _write_approvals(value: str, _: Held) -> dict[str, Any]:
    if value == "full":
        return {_POLICY: "never"}
    return {_POLICY: "on-request", _REVIEWER: "auto_review" if value == "model" else "user"}


def _read_approvals(held: Held) -> str:
    if held.get(_POLICY) == "never":
        return "full"
    return "ask" if held.get(_REVIEWER) in (None, "user") else "model"


def _fixed_network(held: Held) -> str | None:
    """The network key counts only in workspace-write."""
    return {"read-only": "deny", "danger-full-access": "allow"}.get(str(held.get(_MODE)))


def _write_network(value: str, held: Held) -> dict[str, Any]:
    if _fixed_network(held) not in (None, value):
        # A mode that is stricter than the row is no drift.
        error = BlockedError if value == "deny" else InexpressibleError
        raise error(f"{_MODE} is {held.get(_MODE)}, which decides the network by itself")
    return {_NETWORK: value == "allow"}


def _read_network(held: Held) -> str:
    return _fixed_network(held) or ("allow" if held.get(_NETWORK) is True else "deny")


def _subagents(count: int) -> int:
    if not count:
        raise InexpressibleError("its cap on subagents cannot be lifted")
    return count


FACET = Bindings(
    (
        own_model("agent.default_model", "model", _provider),
        plain("agent.effort", "model_reasoning_effort"),
        own_model("features.subagent_model", "agents.default_subagent_model", _provider),
        Binding(
            "agent.approvals",
            (_POLICY, _REVIEWER),
            _write_approvals,
            _read_approvals,
            "approvals concern only what would leave its sandbox, and full access does not switch that off",
        ),
        mapped(
            "agent.sandbox", _MODE, {True: "workspace-write", False: "danger-full-access"}, also={"read-only": True}
        ),
        Binding("agent.sandbox_network", (_NETWORK,), _write_network, _read_network),
        converted(
            "features.compaction_threshold",
            "model_auto_compact_token_limit",
            lambda value: int(threshold_in(value, "used").amount),
            lambda value: value,
        ),
        converted("agent.max_subagents", "agents.max_concurrent_threads_per_session", _subagents, lambda value: value),
        mapped(
            "agent.web_search",
            "web_search",
            {True: "cached", False: "disabled"},
            also={"live": True, "indexed": True, None: True},
        ),
        plain("agent.image_generation", "features.image_generation"),
        plain("general.check_for_updates", "check_for_update_on_startup", default=True),
        converted("general.notifications", "tui.notifications", bool, bool),
        mapped("interface.thinking", "hide_agent_reasoning", {True: False, False: True}),
        mapped("appearance.reduce_motion", "tui.animations", {True: False, False: True}),
        plain("machine.keep_awake", "features.prevent_idle_sleep"),
    )
)
