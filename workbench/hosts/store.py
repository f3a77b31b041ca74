"""The file of saved hosts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.masking import holds_secret
from workbench.files.spans import BOM
from workbench.home import Home
from workbench.hosts.models import Host

__all__ = ["LOCAL", "editing", "load"]

FORMAT_VERSION = 1
LOCAL = "This computer"
_LONGEST_NAME = 40
# No part may start with a dash or hold a shell's characters: ssh puts them into a ProxyCommand.
_DESTINATION = re.compile(
    r"(?:\w[\w.@-]*@)?(?:\w[\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)"
    r"|ssh://(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[\da-fA-F:.]+\])(?::\d{1,5})?",
    re.ASCII,
)


class _Versioned(msgspec.Struct):
    version: int


class _Saved(_Versioned):
    hosts: list[Host]


def _file(home: Home) -> Path:
    return home.data / "hosts" / "hosts.json"


def load(home: Home) -> list[Host]:
    file = _file(home)
    if not (text := (disk.read_text(file) or "").removeprefix(BOM).strip()):
        return []
    try:
        if msgspec.json.decode(text, type=_Versioned).version > FORMAT_VERSION:
            raise WorkbenchError("was written by a newer Agent Workbench; upgrade to use it")  # noqa: TRY301
        return _checked(msgspec.json.decode(text, type=_Saved).hosts)
    except (msgspec.DecodeError, WorkbenchError) as error:
        raise FileError(file, str(error)) from None


@contextmanager
def editing(home: Home) -> Iterator[list[Host]]:
    """The list, which is checked and saved as it is left."""
    with FileLock(home.private_folder("hosts") / "lock"):
        hosts = load(home)
        yield hosts
        saved = msgspec.json.encode(_Saved(FORMAT_VERSION, _checked(hosts)))
        disk.write_whole(_file(home), msgspec.json.format(saved) + b"\n")


def _checked(hosts: list[Host]) -> list[Host]:
    taken = {LOCAL.casefold()}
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
    return hosts
