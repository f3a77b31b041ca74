"""The Source that is this computer."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from workbench.agents import all_agents, find_agent
from workbench.agents.contract import Agent
from workbench.change import Plan, Request
from workbench.errors import WorkbenchError
from workbench.files.journal import Journal
from workbench.files.keys import lookup, parse_key
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.models import (
    AgentInfo,
    Context,
    FileText,
    Finding,
    HistoryEntry,
    Outcome,
    SearchHit,
    Setting,
    SettingsPage,
)
from workbench.settings import effective, fields, pages
from workbench.settings.editing import unknown_key_message
from workbench.settings.findings import by_severity, findings_of
from workbench.settings.layers import Stack, load_stack
from workbench.settings.search import search
from workbench.settings.vendor_schemas import update_schema
from workbench.spend.own_prices import PRICES
from workbench.writing import Writer

if TYPE_CHECKING:
    from workbench.spend.spending import Spending

__all__ = ["Computer"]

_CAPABILITIES = frozenset({"write", "history", "files", "projects", "spend"})


class Computer:
    """Answers from the files as they are at each call."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._attached: dict[str, Agent] = {PRICES.id: PRICES}
        self._writer = Writer(home, lambda: (*all_agents(), *self._attached.values()), self._agent)

    def attach(self, agent: Agent) -> None:
        """Make an adapter reachable by its id, without listing it among the agents."""
        self._attached[agent.id] = agent

    def _agent(self, agent: str) -> Agent:
        return self._attached.get(agent) or find_agent(agent)

    def _stack(self, agent: str) -> Stack:
        return load_stack(self._agent(agent), self.home, Workspace())

    def _stacks(self) -> list[Stack]:
        files = Workspace()
        return [load_stack(agent, self.home, files) for agent in all_agents()]

    def context(self) -> Context:
        home = self.home
        project = str(home.cwd) if home.has_project else None
        return Context("This computer", str(home.path), project, home.is_demo, _CAPABILITIES)

    def at(self, project: str) -> "Computer":
        return Computer(self.home.at(project))

    def projects(self) -> list[str]:
        home, files = self.home, Workspace()
        named = {Path(folder) for agent in all_agents() for folder in agent.known_projects(home, files)}
        reachable = {folder for folder in named if not home.sealed or folder.is_relative_to(home.path)}
        return sorted(str(folder) for folder in (reachable | {home.cwd}) - {home.path} if folder.is_dir())

    @cached_property
    def spending(self) -> "Spending":
        from workbench.spend.local import LocalSpending

        return LocalSpending(self.home)

    def agents(self) -> list[AgentInfo]:
        return [pages.agent_info(stack, self.home) for stack in self._stacks()]

    def page(self, agent: str) -> SettingsPage:
        return pages.settings_page(self._stack(agent), self.home)

    def settings(self, agent: str) -> list[Setting]:
        return effective.all_settings(self._stack(agent))

    def setting(self, agent: str, key: str) -> Setting:
        stack, path = self._stack(agent), parse_key(key)
        setting = effective.setting_at(stack, path)
        if not setting.known and not setting.file and not setting.ignored:
            raise WorkbenchError(unknown_key_message(stack, path))
        return setting

    def read_value(self, agent: str, key: str, text: str) -> Any:
        stack, path = self._stack(agent), parse_key(key)
        # What a key holds now says nothing of its type unless the agent accepts it.
        present = lookup(stack.merged, path) if stack.schema.at(path) is None else UNSET
        return fields.read_value(fields.field_at(stack.schema, path, present), text)

    def search(self, query: str, *, changed_only: bool) -> list[SearchHit]:
        settings = (setting for stack in self._stacks() for setting in effective.all_settings(stack))
        return search(settings, query, changed_only=changed_only)

    def findings(self) -> list[Finding]:
        findings = [finding for stack in self._stacks() for finding in findings_of(stack)]
        if entry := Journal(self.home).interrupted():
            message = f"A save was interrupted ({entry.title}). Undo takes it back, as does the next save."
            findings.append(Finding("error", None, entry.files[0].file, None, message, id=entry.id))
        return by_severity(findings)

    def update_schema(self, agent: str) -> list[str] | None:
        adapter = self._agent(agent)
        return update_schema(adapter, self.home, adapter.schema_url) if adapter.schema_url else None

    def files(self) -> dict[str, bool]:
        layers = [layer for stack in self._stacks() for layer in stack.layers if layer.spec.file]
        settings = {layer.spec.name: layer.exists for layer in layers if layer.exists or layer.spec.preferred}
        return settings | {str(file): file.exists() for agent in all_agents() for file in agent.text_files(self.home)}

    def read_file(self, file: str) -> FileText:
        return self._writer.read_file(file)

    def plan(self, requests: list[Request]) -> Plan:
        return self._writer.plan(requests)

    def apply(self, plan: Plan) -> Outcome:
        return self._writer.apply(plan)

    def history(self, limit: int) -> list[HistoryEntry]:
        return self._writer.history(limit)

    def undo_plan(self, entry: str | None) -> Plan:
        return self._writer.undo_plan(entry)

    def undo(self, entry: str | None) -> Outcome:
        return self._writer.undo(entry)
