"""The profile's rows in Codex."""

from typing import Any

from workbench.agents.facets.bindings import (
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
_PERMISSIONS = "default_permissions"
_BUILT_IN = {":read-only": "read-only", ":workspace": "workspace-write", ":danger-full-access": "danger-full-access"}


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


def _mode(held: Held) -> Any:
    """The sandbox, which is a mode or the name of one of the user's own permission profiles."""
    chosen = held.get(_PERMISSIONS)
    return _BUILT_IN.get(str(chosen), chosen) or held.get(_MODE)


def _write_sandbox(on: Any, held: Held) -> dict[str, Any]:
    chosen = ":workspace" if on else ":danger-full-access"
    return {_PERMISSIONS: chosen} if held.own(_PERMISSIONS) else {_MODE: _BUILT_IN[chosen]}


def _read_sandbox(held: Held) -> bool | None:
    return None if _mode(held) is None else str(_mode(held)) != "danger-full-access"


def _fixed_network(held: Held) -> str | None:
    """Give the network access that the sandbox decides by itself; the network key counts only in workspace-write."""
    return {"read-only": "deny", "danger-full-access": "allow"}.get(str(_mode(held)))


def _write_network(value: str, held: Held) -> dict[str, Any]:
    key = _PERMISSIONS if held.get(_PERMISSIONS) else _MODE
    if key == _PERMISSIONS or _fixed_network(held) not in (None, value):
        # A sandbox that is stricter than the row is no drift.
        error = BlockedError if _fixed_network(held) == "allow" else InexpressibleError
        raise error(f"{key} is {held.get(key)}, which decides the network by itself")
    return {_NETWORK: value == "allow"}


def _read_network(held: Held) -> str | None:
    by_key = "allow" if held.get(_NETWORK) is True else "deny"
    return _fixed_network(held) or (None if held.get(_PERMISSIONS) else by_key)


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
        Binding("agent.sandbox", (_MODE, _PERMISSIONS), _write_sandbox, _read_sandbox),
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
