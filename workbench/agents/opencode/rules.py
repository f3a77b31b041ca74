"""OpenCode's permission rules as it reads them: one list for each agent, in which the last match decides."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from workbench.files.keys import KeyPath, keys_at, lookup

__all__ = ["Rule", "agent_paths", "deciding", "rules_at", "spelt_out"]

_EDITING_TOOLS = {"write": "edit", "patch": "edit"}


class Rule(NamedTuple):
    """One entry of a permission map, or one switch of the older `tools` map, with the key that holds it."""

    tool: str
    pattern: str
    verdict: Any
    path: KeyPath

    def concerns(self, tool: str) -> bool:
        # Only * and ? are wildcards.
        return fnmatchcase(tool, self.tool.replace("[", "[[]"))

    @property
    def is_general(self) -> bool:
        return set(self.pattern) == {"*"}


def spelt_out(permission: Any) -> dict[str, Any]:
    """A map of rules, where a bare verdict stands for one rule on everything."""
    return {"*": permission} if isinstance(permission, str) else permission if isinstance(permission, dict) else {}


def agent_paths(settings: dict[str, Any], name: str | None = None) -> list[KeyPath]:
    """The blocks that configure one agent, or every agent that is switched on, weakest first."""
    blocks = [(key, agent) for key in ("agent", "mode") for agent in keys_at(settings, (key,)) if name in (None, agent)]
    return [block for block in blocks if lookup(settings, (*block, "disable")) is not True]


def rules_at(settings: dict[str, Any], block: KeyPath = ()) -> list[Rule]:
    """The rules of the top level or of an agent's block, in order."""
    by_tool: dict[str, list[Rule]] = {}
    for name in keys_at(settings, (*block, "tools")):
        path, tool = (*block, "tools", name), _EDITING_TOOLS.get(name, name)
        by_tool[tool] = [Rule(tool, "*", "allow" if lookup(settings, path) else "deny", path)]
    # A tool that both maps name keeps the place that it has in `tools`.
    root = (*block, "permission")
    for tool, patterns, path in _entries(lookup(settings, root), root):
        by_tool[tool] = [Rule(tool, *entry) for entry in _entries(patterns, path)]
    return [rule for rules in by_tool.values() for rule in rules]


def _entries(rules: Any, path: KeyPath) -> Iterator[tuple[str, Any, KeyPath]]:
    for name, rule in spelt_out(rules).items():
        yield name, rule, (*path, name) if isinstance(rules, dict) else path


def deciding(rules: list[Rule], tool: str) -> list[Rule]:
    """The last rule that covers every call of the tool, and then the narrower ones that follow it."""
    found = [Rule("*", "*", "allow", ())]
    for rule in rules:
        if rule.concerns(tool):
            found = [rule] if rule.is_general else [*found, rule]
    return found
