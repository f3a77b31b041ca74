"""Which servers are running, by the monitor's sample."""

from collections import Counter

from workbench.mcp.records import ServerInfo
from workbench.monitor.records import Process

__all__ = ["running"]


def running(servers: list[ServerInfo], processes: list[Process]) -> dict[str, int]:
    """How many copies of each run, by its id. What a server has itself started is part of it."""
    listed = {process.pid: process for process in processes if process.kind == "mcp"}
    copies = Counter((top.agent, top.server, top.server_file) for top in listed.values() if top.parent not in listed)
    return {server.id: count for server in servers if (count := copies[server.agent, server.name, server.file])}
