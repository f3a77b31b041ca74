"""An MCP server as it is shown, as it is typed, and as it is started."""

from dataclasses import dataclass, field

from msgspec import Struct

from workbench.agents.mcp import Transport

__all__ = ["Draft", "Launch", "ServerInfo", "Transport"]


class ServerInfo(Struct, frozen=True):
    """One entry as one agent sees it, masked. With a `reason`, the agent does not start it here."""

    id: str
    agent: str
    name: str
    scope: str
    file: str | None
    transport: Transport
    target: str
    """The command line or the URL."""
    env: list[str]
    headers: list[str]
    enabled: bool
    reason: str | None
    shared: bool | None
    """Whether all sessions use one process; None where the agent has no such flag."""
    from_project: bool
    up_front: bool | None
    """Whether tool definitions are in every request; None if that is not known."""
    plugin: str | None = None
    variables: list[str] = []
    missing: list[str] = []
    """Those of `variables` that have no value."""
    only_tools: list[str] | None = None
    off_tools: list[str] = []
    actions: list[str] = []
    """Of edit, copy, switch, switch here, tools and shared: those that can be done."""
    checked: bool = True
    """False where the rules come only from the agent's documentation."""


class Draft(Struct, frozen=True):
    """A server in no agent's dialect. A reference to a variable is `${NAME}` or `${NAME:-fallback}`."""

    name: str
    transport: Transport = "stdio"
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}

    def __repr__(self) -> str:
        return f"Draft({self.name!r}, {self.transport!r}, ...)"


@dataclass(frozen=True)
class Launch:
    """How to start or reach a server, with references filled in. It holds secrets, and must not leave the process."""

    transport: Transport
    command: str = field(default="", repr=False)
    args: list[str] = field(default_factory=list, repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    cwd: str | None = None
    url: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    missing: list[str] = field(default_factory=list)
    fingerprint: str = ""
    """A digest of the entry as written."""
    secrets: list[str] = field(default_factory=list, repr=False)
    """The values that references were filled with, to keep out of what the server prints."""
