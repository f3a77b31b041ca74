"""The file of saved hosts."""

import re

from workbench.core.stored_list import StoredList
from workbench.errors import WorkbenchError
from workbench.files.masking import holds_secret
from workbench.home import Home
from workbench.hosts.models import Host

__all__ = ["saved_hosts"]

_LOCAL = "This computer"
_LONGEST_NAME = 40
# No part may start with a dash or hold a shell's characters: ssh puts them into a ProxyCommand.
_DESTINATION = re.compile(
    r"(?:\w[\w.@-]*@)?(?:\w[\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)"
    r"|ssh://(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[\da-fA-F:.]+\])(?::\d{1,5})?",
    re.ASCII,
)


def saved_hosts(home: Home) -> StoredList[Host]:
    return StoredList(home.data / "hosts/hosts.json", "hosts", Host, _check)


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
