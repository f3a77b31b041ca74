"""The profile's rows in OpenCode."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.agents.facets.bindings import (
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
from workbench.agents.opencode.rules import Rule, agent_paths, deciding, rules_at, spelt_out
from workbench.files.keys import KeyPath, format_key, same

__all__ = ["FACET", "ITS_PROVIDERS"]

ITS_PROVIDERS = {"vertex": "google-vertex"}

_PERMISSION = "permission"
_ACTING_TOOLS, _SEARCH = ("edit", "bash", "webfetch"), "websearch"


def _settings(held: Held) -> dict[str, Any]:
    return held.settings(_PERMISSION, "tools", "agent", "mode")


def _default_agent(held: Held) -> list[KeyPath]:
    return agent_paths(_settings(held), str(held.get("default_agent") or "build"))


def _deciding(held: Held, tool: str, *blocks: KeyPath) -> list[Rule]:
    """The rules in effect for the tool, at the top level or for the agent that `blocks` configure."""
    return deciding([rule for block in ((), *blocks) for rule in rules_at(_settings(held), block)], tool)


def _verdict(held: Held, tool: str) -> Any:
    """What the default agent does about a call that no narrower pattern matches."""
    return _deciding(held, tool, *_default_agent(held))[0].verdict


def _contrary(held: Held, tool: str, verdict: str) -> Iterator[tuple[KeyPath, Rule]]:
    """Each rule that goes against a verdict, with the block for which it decides.

    A restriction has to hold for every agent, while an agent other than the default one may be stricter.
    """
    agents = _default_agent(held) if verdict == "allow" else agent_paths(_settings(held))
    for block in ((), *agents):
        general, *narrower = _deciding(held, tool, *filter(None, [block]))
        if verdict == "deny":
            rules = [rule for rule in (general, *narrower) if rule.verdict != "deny"]
        else:
            against = "allow" if verdict == "ask" else "deny" if tool == _SEARCH else "ask"
            rules = [general] if general.verdict == against else []
        yield from ((block, rule) for rule in rules if rule.path[: len(block)] == block)


def _write_verdict(held: Held, tools: tuple[str, ...], verdict: str) -> dict[str, Any]:
    """The tools' rules at the top level, and for those of this file's agents that go against them."""
    written: dict[str, Any] = {}
    for tool in tools:
        against = [block for block, _ in _contrary(held, tool, verdict)]
        own_agents = [block for block in against if block and held.own(format_key(block))]
        is_denied = tool != _SEARCH and _deciding(held, tool)[0].verdict == "deny"
        # An allow that nothing needs would still lift the denials built into agents such as plan.
        is_needless = verdict == "allow" and () not in against
        for block in own_agents if is_denied or is_needless else [(), *own_agents]:
            key = format_key((*block, _PERMISSION))
            written[key] = _with_verdict(written.get(key) or spelt_out(held.own(key)), tool, verdict)
    return written


def _with_verdict(rules: dict[str, Any], tool: str, verdict: str) -> dict[str, Any]:
    """Set a tool's verdict behind any entry that would beat it, with its narrower patterns behind its own `*`."""
    entry: Any = verdict
    if isinstance(patterns := rules.get(tool), dict) and verdict != "deny":
        entry = patterns | {"*": verdict} if "*" in patterns else {"*": verdict} | patterns
    in_place = rules | {tool: entry}
    if deciding(rules_at({_PERMISSION: in_place}), tool)[-1].tool == tool:
        return in_place
    return {name: rule for name, rule in rules.items() if name != tool} | {tool: entry}


def _keys_against(held: Held, tools: tuple[str, ...], verdict: str) -> list[str]:
    return [format_key(rule.path) for tool in tools for _, rule in _contrary(held, tool, verdict) if rule.path]


def _write_approvals(value: str, held: Held) -> dict[str, Any]:
    if value == "model":
        raise InexpressibleError("no model approves for it")
    return _write_verdict(held, _ACTING_TOOLS, "ask" if value == "ask" else "allow")


def _read_approvals(held: Held) -> str | None:
    verdicts = {str(_verdict(held, tool)) for tool in _ACTING_TOOLS} - {"deny"}
    return "ask" if verdicts <= {"ask"} else "full" if verdicts == {"allow"} else None


def _searches(held: Held) -> bool:
    return any(rule.verdict != "deny" for rule in _deciding(held, _SEARCH, *_default_agent(held)))


def _default_model() -> Binding:
    """Bind the default model, which the default agent's own model beats."""
    binding = model_id("agent.default_model", "model", ITS_PROVIDERS)

    def beaten_by(value: str, held: Held) -> list[str]:
        keys = (format_key((*block, "model")) for block in _default_agent(held))
        return [key for key in keys if held.get(key) and not same(held.get(key), binding.write(value, held)["model"])]

    def write(value: str, held: Held) -> dict[str, Any]:
        keys = ["model", *filter(held.own, beaten_by(value, held))]
        return dict.fromkeys(keys, binding.write(value, held)["model"])

    return replace(binding, write=write, beaten_by=beaten_by)


FACET = Bindings(
    (
        plain("agent.default_agent", "default_agent", default="build"),
        _default_model(),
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
            beaten_by=lambda value, held: _keys_against(held, _ACTING_TOOLS, "ask" if value == "ask" else "allow"),
        ),
        Binding(
            "agent.web_search",
            (_PERMISSION,),
            lambda on, held: _write_verdict(held, (_SEARCH,), "allow" if on else "deny"),
            _searches,
            beaten_by=lambda on, held: _keys_against(held, (_SEARCH,), "allow" if on else "deny"),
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
