"""Saved hosts, and what is known about them."""

from typing import Literal

from msgspec import Struct

from workbench.errors import WorkbenchError

__all__ = ["DEFAULT_COMMAND", "REMOTE", "Host", "HostError", "HostInfo", "Pulled"]

DEFAULT_COMMAND = "workbench"
REMOTE = "remote"
"""The capability of a Source that is another computer."""


class HostError(WorkbenchError):
    """A host that cannot be reached or understood."""


class Host(Struct, frozen=True):
    """A saved host. `destination` is what ssh takes, and `command` starts the workbench in the host's shell."""

    name: str
    destination: str
    command: str = DEFAULT_COMMAND


class HostInfo(Host, frozen=True, kw_only=True):
    """A host with its state. `detail` has its version once it is connected, or why it failed."""

    state: Literal["connected", "not connected", "failed"]
    detail: str


class Pulled(Struct, frozen=True):
    """What came of pulling a host's usage. `new_requests` leaves out those that were counted here already."""

    host: str
    new_requests: int
    problems: list[str]
