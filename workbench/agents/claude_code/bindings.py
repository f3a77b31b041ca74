"""The profile's rows in Claude Code."""

from typing import Any

from msgspec import UNSET

from workbench.agents.bindings import (
    Binding,
    Bindings,
    InexpressibleError,
    converted,
    limit,
    mapped,
    number_in,
    own_model,
    percentages,
    plain,
    unless_listed,
)

__all__ = ["FACET"]

_ALIASES = r"(|default|best|fable|opus|opusplan|sonnet|haiku|inherit)(\[1m\])?"
_KEEP = "cleanupPeriodDays"
_CHANNELS = ("terminal_bell", "iterm2", "iterm2_with_bell", "kitty", "ghostty")
_THEMES = {f"{mode}-{kind}": mode for mode in ("light", "dark") for kind in ("daltonized", "ansi")}


def _model(row: str, key: str, caveat: str = "") -> Binding:
    return own_model(row, key, lambda _: "anthropic", caveat, _ALIASES)


def _subagents(count: int) -> str:
    if not count:
        raise InexpressibleError("its cap on subagents cannot be lifted")
    return str(count)


def _attempts(retries: Any) -> Any:
    number = number_in(retries)
    return 0 if retries is None else None if number is None else number + 1


FACET = Bindings(
    (
        _model("agent.default_model", "model"),
        mapped(
            "agent.effort",
            "effortLevel",
            {level: level for level in ("low", "medium", "high", "xhigh")},
            otherwise="its lowest effort is low",
        ),
        _model("agent.text_model", "env.ANTHROPIC_DEFAULT_HAIKU_MODEL", "this also becomes what the alias haiku means"),
        _model("features.subagent_model", "env.CLAUDE_CODE_SUBAGENT_MODEL"),
        mapped(
            "agent.approvals",
            "permissions.defaultMode",
            {"ask": "default", "model": "auto", "full": "bypassPermissions"},
            also={"manual": "ask"},
        ),
        plain("agent.sandbox", "sandbox.enabled", default=False),
        mapped(
            "agent.sandbox_network",
            "sandbox.network.strictAllowlist",
            {"deny": True},
            "hosts in sandbox.network.allowedDomains stay reachable",
            otherwise="it allows hosts one by one, in sandbox.network.allowedDomains",
        ),
        plain("agent.auto_compact", "autoCompactEnabled"),
        *percentages("env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "{:g}".format, float),
        limit("agent.max_turns", "env.CLAUDE_CODE_MAX_TURNS", spell=str),
        converted(
            "agent.max_subagents",
            "env.CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS",
            _subagents,
            number_in,
            "further subagents are refused, not queued",
        ),
        unless_listed("agent.web_search", "permissions.deny", "WebSearch"),
        limit("advanced.max_output_tokens", "env.CLAUDE_CODE_MAX_OUTPUT_TOKENS", spell=str),
        converted(
            "advanced.retry_attempts",
            "env.CLAUDE_CODE_MAX_RETRIES",
            lambda attempts: str(attempts - 1) if attempts else UNSET,
            _attempts,
            "it counts retries, one fewer than attempts, and its default is 10",
        ),
        mapped("general.install_updates", "env.DISABLE_AUTOUPDATER", {True: UNSET, False: "1"}, also={"0": True}),
        mapped(
            "general.notifications",
            "preferredNotifChannel",
            {True: "auto", False: "notifications_disabled"},
            also=dict.fromkeys(_CHANNELS, True),
        ),
        mapped(
            "interface.preset",
            "viewMode",
            {"focused": "focus", "balanced": "default", "detailed": "verbose"},
            also={None: "balanced"},
        ),
        plain("interface.thinking", "showThinkingSummaries"),
        plain("interface.run_receipt", "showTurnDuration", "it shows only the time taken"),
        mapped(
            "interface.suggest_next_prompt", "env.CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", {True: "true", False: "false"}
        ),
        mapped("appearance.mode", "theme", {"system": "auto", "light": "light", "dark": "dark"}, also=_THEMES),
        plain("appearance.reduce_motion", "prefersReducedMotion"),
        plain("machine.keep_logs_days", _KEEP),
    ),
    retention_keys=(_KEEP,),
    retention=lambda held: (number_in(held.get(_KEEP)) or 0,),
)
