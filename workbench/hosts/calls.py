"""Calls about remote hosts."""

from copy import copy
from typing import TYPE_CHECKING, Self

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change
from workbench.hosts.records import DEFAULT_COMMAND, HostInfo, Pulled

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["HostCalls"]


class HostCalls(Calls):
    """Other computers with the workbench installed, reached through your own ssh."""

    def hosts(self) -> "DataFrame":
        return tables.frame_of(self.services.hosts.hosts(), HostInfo)

    def add_host(self, name: str, destination: str, command: str = DEFAULT_COMMAND) -> HostInfo:
        """Save a host. `destination` is what you would give ssh; `command` starts the workbench there."""
        return self.services.hosts.add(name, destination, command)

    def test_host(self, name: str) -> HostInfo:
        return self.services.hosts.test(name)

    def rename_host(self, name: str, new_name: str) -> HostInfo:
        return self.services.hosts.rename(name, new_name)

    def remove_host(self, name: str) -> None:
        self.services.hosts.remove(name)

    def on(self, host: str) -> Self:
        """The same calls, answered by a saved host. `at` then chooses a project there."""
        workbench = copy(self)
        workbench.source = self.services.hosts.connect(host)
        return workbench

    def send_profile(self, host: str) -> Change:
        """Your profile's rows, as a change to the host's profile. Rows with secrets stay here."""
        return Change(self.services.hosts.profile_plan(host), self.services.hosts.connect(host).apply)

    def pull_usage(self, host: str) -> Pulled:
        """Add the host's usage to this computer's spend. No request is counted twice."""
        return self.services.hosts.pull(host)
