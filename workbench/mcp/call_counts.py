"""How often each MCP server was called, in the logs that are still on disk."""

import re
from collections import Counter
from functools import cache

from workbench.context.call_counts import Counts, Report, logged_calls
from workbench.core.computer import Computer
from workbench.mcp.service import McpService

__all__ = ["server_calls"]


def server_calls(computer: Computer, report: Report | None = None) -> Counts:
    """Count calls by agent id and server name: as configured, or as logged for one that is not configured here."""
    servers = computer.feature(McpService).servers()
    counts: Counter[tuple[str, str]] = Counter()
    for agent, reader, calls in logged_calls(computer, report):
        configured = {server.name for server in servers if server.agent == agent}
        names = sorted(configured, key=lambda name: (-len(name), name))
        for (kind, name), count in Counter((call.kind, call.name) for call in calls).items():
            if server := _server_of(kind, name, reader.separator, names):
                counts[agent, server] += count
    return dict(counts)


def _server_of(kind: str, logged: str, separator: str, configured: list[str]) -> str | None:
    if kind in ("server", "skill"):
        return logged if kind == "server" else None
    exact = (name for name in configured if logged.startswith(name + separator))
    respelled = (name for name in configured if _plain(logged).startswith(_plain(name) + separator))
    return max([*exact, *respelled], key=len, default=logged.partition(separator)[0] if kind == "tool" else None)


@cache
def _plain(name: str) -> str:
    """Level a name, since agents replace what a model's API refuses in a tool's name, each by its own rule."""
    return re.sub(r"[^A-Za-z0-9]", "_", name)
