"""The public entry. It only delegates to the Source behind it."""

from pathlib import Path
from typing import Self

from workbench.api.drift import DriftCalls
from workbench.api.rules import RulesCalls
from workbench.api.settings import SettingsCalls
from workbench.api.spend import SpendCalls
from workbench.api.watch import WatchCalls
from workbench.computer import Computer
from workbench.home import Home
from workbench.models import Context
from workbench.source import Source

__all__ = ["Workbench"]


class Workbench(SettingsCalls, SpendCalls, DriftCalls, RulesCalls, WatchCalls):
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
