"""The public entry. It only delegates to the Source behind it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench.api.accounts import AccountCalls
from workbench.api.conversations import ConversationCalls
from workbench.api.drift import DriftCalls
from workbench.api.external_agents import ExternalAgentCalls
from workbench.api.folders import FolderCalls
from workbench.api.hosts import HostCalls
from workbench.api.instructions import InstructionCalls
from workbench.api.limits import LimitCalls
from workbench.api.mcp import McpCalls
from workbench.api.mcp_testing import McpTestingCalls
from workbench.api.models import ModelCalls
from workbench.api.monitor import MonitorCalls
from workbench.api.plugins import PluginCalls
from workbench.api.prices import PriceCalls
from workbench.api.reports import ReportCalls
from workbench.api.resources import ResourceCalls
from workbench.api.rules import RulesCalls
from workbench.api.settings import SettingsCalls
from workbench.api.skills import SkillCalls
from workbench.api.snapshots import SnapshotCalls
from workbench.api.spend import SpendCalls
from workbench.api.team import TeamCalls
from workbench.api.watch import WatchCalls
from workbench.core.computer import Computer
from workbench.core.records import Context
from workbench.core.source import Source
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.snapshots.taking import Draft

__all__ = ["Workbench"]


class Workbench(
    SettingsCalls,
    SpendCalls,
    FolderCalls,
    PriceCalls,
    DriftCalls,
    RulesCalls,
    WatchCalls,
    InstructionCalls,
    SkillCalls,
    McpCalls,
    McpTestingCalls,
    PluginCalls,
    MonitorCalls,
    SnapshotCalls,
    ReportCalls,
    TeamCalls,
    HostCalls,
    ResourceCalls,
    LimitCalls,
    ConversationCalls,
    ExternalAgentCalls,
    ModelCalls,
    AccountCalls,
):
    """The agents' settings and spend, as their files are now.

    Methods here give DataFrames and Changes. `source` gives the same answers as plain objects.

    Parameters
    ----------
    home
        A home folder other than your own. It is sealed: environment overrides, system-wide files
        and the keyring are ignored, and the workbench keeps its own data inside it.
    project
        The folder that an agent would be started in. By default, the working folder.

    """

    def __init__(self, home: str | Path | None = None, project: str | Path | None = None) -> None:
        self.source = Computer(Home.locate(home, project))

    @classmethod
    def over(cls, source: Source) -> Self:
        """A workbench in front of any Source."""
        workbench = cls.__new__(cls)
        workbench.source = source
        return workbench

    @classmethod
    def demo(cls) -> Self:
        """A throwaway home with invented agents, repositories, usage and problems."""
        from workbench.demo import temporary_demo

        return cls(*temporary_demo())

    @classmethod
    def open(cls, *places: "str | Path | bytes | Draft | Iterable[str | Path]") -> Self:
        """A snapshot, read-only; or several as one team. A place is a file, a folder or an fsspec URL."""
        from workbench.snapshots.opening import open_source

        return cls.over(open_source(places))

    def at(self, project: str | Path) -> Self:
        """The same home, seen from another project."""
        return self.over(self.source.at(str(project)))

    @property
    def context(self) -> Context:
        return self.source.context()

    def can(self, capability: str) -> bool:
        return capability in self.context.capabilities

    def __repr__(self) -> str:
        context = self.context
        return f"Workbench({'demo, ' if context.demo else ''}home={context.home!r}, project={context.project!r})"
