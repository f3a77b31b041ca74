"""A few more MCP servers, in files of their own."""

from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.home import Home

__all__ = ["write"]

_SERVERS = {
    "database": {"command": "shop-db-mcp", "args": ["--read-only"], "env": {"DB_PASSWORD": "${SHOP_DB_PASSWORD}"}},
    "designs": {"type": "http", "url": "https://designs.example.com/mcp"},
}


def write(_: Home, projects: list[Path]) -> None:
    write_file(projects[0] / ".mcp.json", {"mcpServers": _SERVERS})
