"""Save hosts, and connect to them. Nothing connects until someone asks."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from msgspec import structs

from workbench.core.change import Plan
from workbench.core.feature import Feature
from workbench.core.records import Finding
from workbench.errors import WorkbenchError
from workbench.files.keys import digest
from workbench.files.masking import holds_secret
from workbench.files.store import JsonStore
from workbench.home import Home
from workbench.hosts.records import DEFAULT_COMMAND, Host, HostError, HostInfo, Pulled

if TYPE_CHECKING:
    from workbench.core.source import Source
    from workbench.hosts.connection import Connection

__all__ = ["HostsService"]

_LOCAL = "This computer"
_LONGEST_NAME = 40
# No part may start with a dash or hold a shell's characters: ssh puts them into a ProxyCommand.
_DESTINATION = re.compile(
    r"(?:\w[\w.@-]*@)?(?:\w[\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)"
    r"|ssh://(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[\da-fA-F:.]+\])(?::\d{1,5})?",
    re.ASCII,
)

# They belong to the process, since each project has a Computer of its own.
_connections: "dict[tuple[Path, str, str, str], Connection]" = {}


class HostsService(Feature):
    """The saved hosts. This service is never served itself, so one host cannot be reached through another."""

    name = "hosts"

    def hosts(self) -> list[HostInfo]:
        return [self._info(host) for host in saved_hosts(self.home).read()]

    def findings(self) -> list[Finding]:
        return self.store_findings(saved_hosts(self.home))

    def add(self, name: str, destination: str, command: str = DEFAULT_COMMAND) -> HostInfo:
        host = Host(name.strip() or destination.strip(), destination.strip(), command.strip() or DEFAULT_COMMAND)
        with saved_hosts(self.home).editing() as hosts:
            hosts.append(host)
        return self._info(host)

    def rename(self, name: str, new_name: str) -> HostInfo:
        with saved_hosts(self.home).editing() as hosts:
            old = self._find(name)
            new = hosts[hosts.index(old)] = structs.replace(old, name=new_name.strip())
        if connection := _connections.pop(self._key(old), None):
            connection.host, _connections[self._key(new)] = new, connection
        return self._info(new)

    def remove(self, name: str) -> None:
        """Forget a host. Nothing on it changes, and usage pulled from it stays until it is forgotten."""
        with saved_hosts(self.home).editing() as hosts:
            hosts.remove(host := self._find(name))
        if connection := _connections.pop(self._key(host), None):
            connection.close()

    def connect(self, name: str) -> "Source":
        """The host as a Source. This may take seconds."""
        from workbench.hosts.connection import Connection
        from workbench.hosts.protocol import served_features
        from workbench.hosts.remote import Remote

        host = self._find(name)
        connection = _connections.setdefault(self._key(host), Connection(self.home, host))
        connection.open()
        return cast("Source", Remote(connection, served_features(self.computer)))

    def test(self, name: str) -> HostInfo:
        """Connect to a host and give its state. A failure is an answer here, not an error."""
        host = self._find(name)
        try:
            self.connect(name)
        except HostError as error:
            detail = _connections[self._key(host)].failure or str(error)
            return structs.replace(self._info(host), state="failed", detail=detail)
        return self._info(host)

    def profile_plan(self, name: str) -> Plan:
        """Plan the change that gives a host this computer's profile. The host applies it."""
        from workbench.hosts.sending import profile_plan

        return profile_plan(self.computer, self.connect(name))

    def pull(self, name: str) -> Pulled:
        from workbench.hosts.usage import UsageExport
        from workbench.spend.local import LocalSpending

        host, remote = self._find(name), cast("Any", self.connect(name))
        # Its progress shows that the host is alive during a long first read.
        remote.spending.refresh(lambda *_: None)
        shared = remote.part("usage", UsageExport).rows()
        new = LocalSpending(self.home).add_rows(digest([host.destination, host.command])[:8], host.name, shared)
        return Pulled(host.name, new, shared.problems)

    def _find(self, name: str) -> Host:
        hosts = {host.name: host for host in saved_hosts(self.home).read()}
        if name not in hosts:
            choices = f"Choose from: {', '.join(hosts)}." if hosts else "None has been added yet."
            raise WorkbenchError(f"There is no host {name!r}. {choices}")
        return hosts[name]

    def _key(self, host: Host) -> tuple[Path, str, str, str]:
        return self.home.data, host.name, host.destination, host.command

    def _info(self, host: Host) -> HostInfo:
        connection, saved = _connections.get(self._key(host)), structs.astuple(host)
        if connection and connection.is_open:
            return HostInfo(*saved, state="connected", detail=f"Agent Workbench {connection.version}")
        failure = connection.failure if connection else ""
        return HostInfo(*saved, state="failed" if failure else "not connected", detail=failure)


def saved_hosts(home: Home) -> JsonStore[list[Host]]:
    return JsonStore(home.data / "hosts/hosts.json", "hosts", list[Host], _check)


def _check(hosts: list[Host]) -> None:
    taken = {_LOCAL.casefold()}
    for host in hosts:
        if not (0 < len(host.name) <= _LONGEST_NAME and host.name.replace("\N{ZERO WIDTH JOINER}", "").isprintable()):
            raise WorkbenchError(f"A host's name is one line of 1 to {_LONGEST_NAME} characters.")
        if host.name.casefold() in taken:
            raise WorkbenchError(f"The name {host.name} is taken.")
        taken.add(host.name.casefold())
        if not _DESTINATION.fullmatch(host.destination):
            raise WorkbenchError(
                "A destination is a name from your ssh configuration, user@host, or ssh://user@host:port, "
                "with no options and no password."
            )
        if not (host.command[:1].strip("- ") and host.command.isprintable()):
            raise WorkbenchError("The command is one line that starts the workbench, such as ~/.local/bin/workbench.")
        if holds_secret(host.command, certain=True):
            raise WorkbenchError("The command holds a secret. Set that on the host instead.")
