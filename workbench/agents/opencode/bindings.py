"""The profile's rows in OpenCode."""

from typing import Any

from workbench.agents.bindings import (
    Binding,
    Bindings,
    Held,
    InexpressibleError,
    converted,
    limit,
    mapped,
    model_id,
    number_in,
    plain,
    threshold_in,
)

__all__ = ["FACET", "ITS_PROVIDERS"]

ITS_PROVIDERS = {"vertex": "google-vertex"}

_PERMISSION = "permission"
_ACTING_TOOLS = ("edit", "bash", "webfetch")


def _rules(permission: Any) -> dict[str, Any]:
    return {"*": permission} if isinstance(permission, str) else permission if isinstance(permission, dict) else {}


def _verdict(held: Held, tool: str) -> str:
    """What happens to a call that no narrower pattern matches. The last rule decides."""
    rules = _rules(held.get(_PERMISSION))
    verdicts = [_rules(rule).get("*") for name, rule in rules.items() if name in ("*", tool)]
    return str(next(filter(None, reversed(verdicts)), "allow"))


def _with_verdicts(held: Held, verdicts: dict[str, str]) -> dict[str, Any]:
    rules = dict(_rules(held.own(_PERMISSION)))
    for tool, verdict in verdicts.items():
        patterns = rules.get(tool)
        if isinstance(patterns, dict) and patterns and "*" not in patterns:
            raise InexpressibleError(f'a rule added after those in permission.{tool} would beat them; put "*" first')
        rules[tool] = patterns | {"*": verdict} if isinstance(patterns, dict) else verdict
    return {_PERMISSION: rules}


def _write_approvals(value: str, held: Held) -> dict[str, Any]:
    if value == "model":
        raise InexpressibleError("no model approves for it")
    tools = (tool for tool in _ACTING_TOOLS if _verdict(held, tool) != "deny")
    return _with_verdicts(held, dict.fromkeys(tools, "ask" if value == "ask" else "allow"))


def _read_approvals(held: Held) -> str | None:
    verdicts = {_verdict(held, tool) for tool in _ACTING_TOOLS} - {"deny"}
    return "ask" if verdicts <= {"ask"} else "full" if verdicts == {"allow"} else None


FACET = Bindings(
    (
        plain("agent.default_agent", "default_agent", default="build"),
        model_id("agent.default_model", "model", ITS_PROVIDERS),
        model_id("agent.text_model", "small_model", ITS_PROVIDERS),
        model_id("agent.compaction_model", "agent.compaction.model", ITS_PROVIDERS),
        model_id("features.thread_summary_model", "agent.title.model", ITS_PROVIDERS),
        model_id("features.subagent_model", "agent.general.model", ITS_PROVIDERS),
        Binding(
            "agent.approvals",
            (_PERMISSION,),
            _write_approvals,
            _read_approvals,
            "this covers edit, bash and webfetch; denials and narrower patterns stay",
        ),
        Binding(
            "agent.web_search",
            (_PERMISSION,),
            lambda on, held: _with_verdicts(held, {"websearch": "allow" if on else "deny"}),
            lambda held: _verdict(held, "websearch") != "deny",
        ),
        plain("agent.auto_compact", "compaction.auto", default=True),
        converted(
            "features.compaction_threshold",
            "compaction.reserved",
            lambda value: int(threshold_in(value, "left").amount),
            lambda value: -left if (left := number_in(value)) else None,
        ),
        limit("agent.max_turns", "agent.build.steps", "only the build agent is asked to stop, and it is not forced to"),
        mapped(
            "general.check_for_updates", "autoupdate", {True: "notify", False: False}, also={True: True, None: True}
        ),
        plain("general.name", "username", "it only labels your messages"),
    )
)
