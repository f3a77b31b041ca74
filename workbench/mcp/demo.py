"""A few more MCP servers, in files of their own."""

import json
from pathlib import Path

from workbench.home import Home

__all__ = ["write"]

_SERVERS = {
    "database": {"command": "shop-db-mcp", "args": ["--read-only"], "env": {"DB_PASSWORD": "${SHOP_DB_PASSWORD}"}},
    "designs": {"type": "http", "url": "https://designs.example.com/mcp"},
}


def write(_: Home, projects: list[Path]) -> None:
    (projects[0] / ".mcp.json").write_text(json.dumps({"mcpServers": _SERVERS}, indent=2) + "\n", encoding="utf-8")
