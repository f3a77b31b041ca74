"""What an adapter tells about tool permissions: verdicts, safelists and tool profiles."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from msgspec import Struct

from workbench.agents.contract import Facet
from workbench.files.keys import KeyPath, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.settings.layers import LoadedLayer, Stack

__all__ = ["Answer", "Grant", "Permissions", "Rule", "Step", "ToolProfile", "grants_at", "rules_at", "setting_rule"]

Answer = Literal["allow", "ask", "deny"]


class Rule(Struct, frozen=True):
    """A rule or a mode, and where it is written."""

    text: str
    file: str | None = None
    line: int | None = None


class Step(Struct, frozen=True):
    """The answer for one part of a call. It has no rule if the agent has it built in."""

    subject: str
    verdict: Answer
    reason: str
    rule: Rule | None = None


class ToolProfile(Struct, frozen=True):
    """A named set of tools. `mcp` says what holds for MCP tools without an entry of their own."""

    agent: str
    id: str
    name: str
    is_default: bool
    origin: Literal["built in", "changed", "yours"]
    on: list[str]
    off: list[str]
    mcp: bool


@dataclass(frozen=True)
class Grant:
    """An item of the list at `path` that lets something run unasked. No project means every project."""

    text: str
    file: Path
    path: KeyPath
    index: int
    project: str | None
    inactive: str | None = None


class Permissions(Facet):
    """An agent's approval rules."""

    module = "permissions"
    tools: ClassVar[Mapping[str, str]] = {}
    """What each tool takes, the shell first. Empty if verdicts are not known."""
    safelist_key: ClassVar[KeyPath] = ()
    """The list in its settings of what runs unasked."""

    def judge(self, stack: Stack, home: Home, tool: str, text: str) -> list[Step]:
        """At least one step. The strictest decides, and of those the first."""
        raise NotImplementedError

    def grants(self, stack: Stack, home: Home, files: Workspace) -> Iterable[Grant]:  # noqa: ARG002
        """What runs unasked, as seen from `home.cwd`."""
        return grants_at(stack, home, self.safelist_key) if self.safelist_key else ()

    def faults(self, stack: Stack, home: Home) -> Iterable[tuple[str, Rule]]:  # noqa: ARG002
        """What is wrong with rules that pass the schema."""
        return ()

    def profiles(self, stack: Stack) -> list[ToolProfile]:  # noqa: ARG002
        return []


def _items(data: dict[str, Any], path: KeyPath) -> list[Any]:
    return found if isinstance(found := lookup(data, path), list) else []


def rules_at(stack: Stack, path: KeyPath) -> Iterator[tuple[Any, LoadedLayer, int | None]]:
    """Each item that the agent takes from a list, strongest layer first, with its line."""
    for layer in reversed(stack.active):
        written = _items(layer.written, path)
        for item in _items(layer.taken, path):
            yield item, layer, layer.line_of((*path, written.index(item), "pattern") if item in written else path)


def setting_rule(stack: Stack, path: KeyPath) -> Rule | None:
    """Where the value in effect is written, if anywhere."""
    for layer in reversed(stack.active):
        if isinstance(value := lookup(layer.taken, path), str | bool):
            shown = str(value).lower() if isinstance(value, bool) else value
            return Rule(f"{path[-1]}: {shown}", layer.spec.name, layer.line_of(path))
    return None


def grants_at(stack: Stack, home: Home, path: KeyPath) -> Iterator[Grant]:
    """The items of a list in the user's and the project's files, whether or not they are loaded."""
    for layer in stack.layers:
        spec, taken = layer.spec, _items(layer.taken, path)
        if spec.file is None or spec.scope not in {"user", "project", "local"}:
            continue
        project, in_force = None if spec.scope == "user" else str(home.cwd), {*map(repr, taken)}
        for index, item in enumerate(_items(layer.written, path)):
            text = item.get("pattern") if isinstance(item, dict) else item
            if isinstance(text, str):
                is_taken = repr(item) in in_force or item in taken
                inactive = layer.inactive or (None if is_taken else f"{stack.agent.name} ignores this entry.")
                yield Grant(text, spec.file, (*spec.root, *path), index, project, inactive)
