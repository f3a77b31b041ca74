"""What an adapter tells about tool permissions: verdicts, safelists and tool profiles."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

from msgspec import UNSET, Struct

from workbench.agents.facets import Facet
from workbench.agents.layers import LoadedLayer, Stack
from workbench.files.document import Document
from workbench.files.keys import KeyPath, items_at, lookup
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = [
    "Answer",
    "Grant",
    "Permissions",
    "Rule",
    "RuleFile",
    "Step",
    "ToolProfile",
    "project_of",
    "rules_at",
    "setting_rule",
]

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


class Grant(Struct, frozen=True):
    """Something at `path` in a file that lets a call run unasked. No project means every project."""

    text: str
    file: Path
    path: KeyPath
    line: int | None
    project: str | None
    inactive: str | None = None


class RuleFile(Struct, frozen=True):
    """A file of rules beside the settings, whether or not it exists."""

    file: Path
    project: str | None = None
    inactive: str | None = None


class Permissions(Facet):
    """An agent's approval rules."""

    module = "permissions"
    tools: ClassVar[Mapping[str, str]] = {}
    """What each tool takes, the shell first. Empty if verdicts are not known."""
    safelist_key: ClassVar[KeyPath] = ()
    """The list in its settings of what runs unasked."""
    in_projects: ClassVar[bool] = True
    """Whether a project's own files can let anything run unasked."""

    def judge(self, stack: Stack, home: Home, tool: str, text: str) -> list[Step]:
        """Give the verdicts on a call, in at least one step. The strictest decides, and of those the first."""
        raise NotImplementedError

    def grants(self, stack: Stack, home: Home, files: Workspace) -> Iterable[Grant]:  # noqa: ARG002
        """What the settings let run unasked. The stack has only the user's layers, or only one project's."""
        return _grants_at(stack, home, self.safelist_key) if self.safelist_key else ()

    def rule_files(self, stack: Stack, home: Home) -> Iterable[RuleFile]:  # noqa: ARG002
        """List the files of rules that go with the layers of the stack."""
        return ()

    def grants_in(self, document: Document, source: RuleFile) -> Iterable[Grant]:
        """Give what a file of rules lets run unasked. One that the agent cannot load raises FileError."""
        raise NotImplementedError

    def revoke(self, files: Workspace, grant: Grant) -> None:
        files.set_value(grant.file, grant.path, UNSET)

    def faults(self, stack: Stack, home: Home) -> Iterable[tuple[str, Rule]]:  # noqa: ARG002
        """What is wrong with rules that pass the schema."""
        return ()

    def profiles(self, stack: Stack) -> list[ToolProfile]:  # noqa: ARG002
        return []


def rules_at(stack: Stack, path: KeyPath) -> Iterator[tuple[Any, LoadedLayer, int | None]]:
    """Each item that the agent takes from a list, strongest layer first, with its line."""
    for layer in reversed(stack.active):
        places = {repr(item): index for index, item in reversed([*enumerate(items_at(layer.written, path))])}
        for item in items_at(layer.taken, path):
            yield item, layer, layer.line_of((*path, places[repr(item)], "pattern") if repr(item) in places else path)


def setting_rule(stack: Stack, path: KeyPath) -> Rule | None:
    """Where the value in effect is written, if anywhere."""
    for layer in reversed(stack.active):
        if isinstance(value := lookup(layer.taken, path), str | bool):
            shown = str(value).lower() if isinstance(value, bool) else value
            return Rule(f"{path[-1]}: {shown}", layer.spec.name, layer.line_of(path))
    return None


def project_of(layer: LoadedLayer, home: Home) -> str | None:
    return None if layer.spec.scope == "user" else str(home.cwd)


def _grants_at(stack: Stack, home: Home, path: KeyPath) -> Iterator[Grant]:
    """The items of a list in each layer, whether or not they are loaded."""
    for layer in stack.layers:
        if layer.spec.file is None or not (written := items_at(layer.written, path)):
            continue
        project, taken = project_of(layer, home), {*map(_text_of, items_at(layer.taken, path))}
        reason = layer.inactive or layer.withholds(path) or f"{stack.agent.name} ignores this entry"
        for index, item in enumerate(written):
            if (text := _text_of(item)) is not None:
                place, line = (*layer.spec.root, *path, index), layer.line_of((*path, index, "pattern"))
                yield Grant(text, layer.spec.file, place, line, project, None if text in taken else reason)


def _text_of(item: Any) -> str | None:
    text = item.get("pattern") if isinstance(item, dict) else item
    return text if isinstance(text, str) else None
