"""Tool permissions as a feature."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from workbench.agents.contract import Agent
from workbench.agents.permissions import Answer, Grant, Permissions, Rule, Step, ToolProfile
from workbench.change import Perform
from workbench.errors import FileError, WorkbenchError
from workbench.features import Feature
from workbench.files.disk import real_path
from workbench.files.keys import digest, lookup
from workbench.files.masking import mask
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.models import Finding
from workbench.rules.facets import agents_with
from workbench.settings.layers import load_stack
from workbench.staging import Staging

__all__ = ["FEATURE", "Judge", "SafelistEntry", "ToolPermissions", "Verdict"]

_LONGEST_INPUT = 10_000
_STRICTNESS = ("deny", "ask", "allow")


class Judge(Struct, frozen=True):
    """An agent whose verdicts are known, and what each of its tools takes."""

    agent: str
    name: str
    tools: dict[str, str]


class Verdict(Struct, frozen=True):
    """What an agent would do with a call, the rule that decides, and the answer for each part."""

    agent: str
    tool: str
    verdict: Answer
    reason: str
    rule: Rule | None
    steps: list[Step]
    notes: list[str]


class SafelistEntry(Struct, frozen=True):
    """Something that runs unasked, in one project or, without one, in all."""

    id: str
    agent: str
    project: str | None
    rule: str
    file: str
    line: int | None
    inactive: str | None


class ToolPermissions(Feature):
    """Nothing that is typed here is ever run."""

    name = "permissions"

    def names(self) -> dict[str, str]:
        return {agent.id: agent.name for agent, _ in agents_with(Permissions)}

    def judges(self) -> list[Judge]:
        return [
            Judge(agent.id, agent.name, {**facet.tools}) for agent, facet in agents_with(Permissions) if facet.tools
        ]

    def verdict(self, agent: str, text: str, tool: str | None = None) -> Verdict:
        """Without a tool, `text` is a shell command."""
        facet = self.computer.agent(agent).facet(Permissions)
        if facet is None or not facet.tools:
            raise WorkbenchError(f"Verdicts are known only for: {', '.join(each.agent for each in self.judges())}.")
        tool = tool or next(iter(facet.tools))
        if len(text) > _LONGEST_INPUT or "\0" in text:
            raise WorkbenchError(f"An input is limited to {_LONGEST_INPUT:,} characters, and no null character.")
        if not text.strip() and facet.tools.get(tool, "nothing") != "nothing":
            raise WorkbenchError(f"{tool} takes {facet.tools[tool]}.")
        if meant := next((each for each in facet.tools if each != tool and each.lower() == tool.lower()), None):
            raise WorkbenchError(f"The tool is spelt {meant}.")
        stack = self.computer.stack(agent)
        steps = [_masked(step) for step in facet.judge(stack, self.home, tool, text)]
        deciding = min(steps, key=lambda step: _STRICTNESS.index(step.verdict))
        unloaded = (layer for layer in stack.layers if layer.exists and layer.inactive and not layer.spec.standby)
        notes = [f"{layer.spec.name} does not count: {layer.inactive}" for layer in unloaded]
        return Verdict(agent, tool, deciding.verdict, deciding.reason, deciding.rule, steps, notes)

    def profiles(self) -> list[ToolProfile]:
        stacks = ((facet, self.computer.stack(agent.id)) for agent, facet in agents_with(Permissions))
        return [profile for facet, stack in stacks for profile in facet.profiles(stack)]

    def safelist(self, agent: str | None = None) -> list[SafelistEntry]:
        """Of the user and of every known project. A file that cannot be read is among the findings."""
        files = Workspace()
        found: dict[str, SafelistEntry] = {}
        for adapter, _, grant in self._grants(files, agent):
            document, entry = files.document(grant.file), _id(adapter, grant)
            line = document.line_of((*grant.path, grant.index, "pattern")) if document else None
            shown = SafelistEntry(
                entry, adapter.id, grant.project, mask(grant.text), str(grant.file), line, grant.inactive
            )
            if entry not in found or (found[entry].inactive and not shown.inactive):
                found[entry] = shown
        return sorted(found.values(), key=lambda each: each.project or "")

    def revocation(self, entry: str) -> Perform:
        return Perform(self.name, "revoke", {"entry": entry})

    def stage_revoke(self, staging: Staging, entry: str) -> str:
        for agent, home, grant in self._grants(staging.files, entry.rpartition(":")[0] or None):
            if _id(agent, grant) == entry:
                staging.stack(agent.id, home)
                items = lookup(staging.files.data(grant.file), grant.path)
                staging.files.set_value(grant.file, grant.path, [each for each in items if each != items[grant.index]])
                return f"{agent.name}: revoke {mask(grant.text)}"
        raise WorkbenchError("That entry is not on any safelist; it may have been revoked already.")

    def _grants(self, files: Workspace, agent: str | None) -> Iterator[tuple[Agent, Home, Grant]]:
        wanted = self.computer.agent(agent) if agent else None
        homes = [replace(self.home, cwd=Path(each)) for each in self.computer.projects()] or [self.home]
        seen: set[Grant] = set()
        for adapter, facet in agents_with(Permissions):
            for home in homes if wanted in {None, adapter} else ():
                stack = load_stack(adapter, home, files)
                if home is not homes[0]:
                    # The user's own entries are the same in every project.
                    stack = replace(stack, layers=[layer for layer in stack.layers if layer.spec.scope != "user"])
                try:
                    grants = [*facet.grants(stack, home, files)]
                except FileError:
                    continue
                yield from ((adapter, home, grant) for grant in grants if grant not in seen)
                seen.update(grants)

    def findings(self) -> list[Finding]:
        found, files = [], Workspace()
        for agent, facet in agents_with(Permissions):
            for message, rule in facet.faults(load_stack(agent, self.home, files), self.home):
                identity = digest([rule.file, rule.line, message])
                found.append(
                    Finding("error", agent.id, rule.file, rule.line, mask(message), id=identity, page=self.name)
                )
        return found

    def review(self, staging: Staging) -> None:
        for agent in staging.owners():
            if facet := agent.facet(Permissions):
                old, new = (load_stack(agent, self.home, files) for files in (staging.files.original(), staging.files))
                known = {rule.text for _, rule in facet.faults(old, self.home)}
                staging.risks += [
                    mask(message) for message, rule in facet.faults(new, self.home) if rule.text not in known
                ]


def _id(agent: Agent, grant: Grant) -> str:
    return f"{agent.id}:{digest([str(real_path(grant.file)), grant.path, grant.text])[:12]}"


def _masked(step: Step) -> Step:
    rule = step.rule and Rule(mask(step.rule.text), step.rule.file, step.rule.line)
    return Step(mask(step.subject), step.verdict, mask(step.reason), rule)


FEATURE = ToolPermissions
