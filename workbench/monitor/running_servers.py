"""Which servers are running, by the monitor's sample."""

from collections import Counter

from workbench.mcp.records import ServerInfo
from workbench.monitor.records import Process

__all__ = ["running"]


def running(servers: list[ServerInfo], processes: list[Process]) -> dict[str, int]:
    """How many copies of each run, by its id. What a server has itself started is part of it."""
    own = {each.pid: each for each in processes if each.kind == "mcp"}
    copies = Counter((each.agent, each.server, each.server_file) for each in own.values() if each.parent not in own)
    return {each.id: count for each in servers if (count := copies[each.agent, each.name, each.file])}
