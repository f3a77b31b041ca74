"""The profile's rows that limit spend, read without its schema so that the spending guard starts quickly."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.files.keys import keys_at, lookup

__all__ = ["BUDGETS", "RULES", "Rule", "limits_in", "tightest", "unusable_limits"]


class Rule(NamedTuple):
    """One limit. Its row in the profile is `agent.NAME`."""

    name: str
    span: str
    """day, conversation or run."""
    measure: str
    """cost_usd, tokens, turns or minutes."""
    option: str
    """Its option in `workbench limits set`."""

    @property
    def key(self) -> str:
        return f"agent.{self.name}"


RULES = {
    rule.name: rule
    for rule in (
        Rule("cost_per_day", "day", "cost_usd", "per-day"),
        Rule("tokens_per_day", "day", "tokens", "tokens-per-day"),
        Rule("cost_per_conversation", "conversation", "cost_usd", "per-conversation"),
        Rule("tokens_per_conversation", "conversation", "tokens", "tokens-per-conversation"),
        Rule("max_cost", "run", "cost_usd", "per-run"),
        Rule("max_tokens", "run", "tokens", "tokens-per-run"),
        Rule("max_turns", "run", "turns", "turns-per-run"),
        Rule("max_minutes", "run", "minutes", "minutes-per-run"),
    )
}
BUDGETS = tuple(rule.key for rule in RULES.values() if rule.span != "run")
"""The rows that only the guard acts on."""


def limits_in(data: dict[str, Any]) -> dict[str, float]:
    """The limits that one file sets. For a run 0 is no limit; for a day or a conversation it is a real one."""
    values = ((rule, lookup(data, ("agent", rule.name))) for rule in RULES.values())
    return {rule.name: value for rule, value in values if _is_amount(value) and (value or rule.span != "run")}


def unusable_limits(data: dict[str, Any]) -> list[str]:
    """List the keys of the limits that one file gives something other than an amount."""
    named = (name for name in keys_at(data, ("agent",)) if name in RULES)
    return [RULES[name].key for name in named if not _is_amount(data["agent"][name])]


def _is_amount(value: Any) -> bool:
    return type(value) in {int, float} and 0 <= value < math.inf


def tightest(files: Iterable[dict[str, Any]]) -> dict[str, float]:
    by_file = [*map(limits_in, files)]
    return {name: min(found) for name in RULES if (found := [limits[name] for limits in by_file if name in limits])}
