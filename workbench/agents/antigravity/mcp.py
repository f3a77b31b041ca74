"""Antigravity's MCP servers, as reported."""

from typing import Any

from workbench.agents.antigravity.adapter import config_folder
from workbench.agents.facets.mcp import Server, Servers
from workbench.agents.facets.mcp_places import Place, ServerFiles

__all__ = ["FACET"]

_NAME = "mcp_config.json"


class AntigravityServers(Servers):
    """Antigravity gives a remote server's address as `serverUrl`, not `url`."""

    syntax = None
    address_keys = ("serverUrl",)

    def places(self, server_files: ServerFiles) -> list[Place]:
        home = server_files.home
        project = [Place("project", home.project_root / ".agents" / _NAME)] if home.has_project else []
        folders = (home.path / ".gemini/config", config_folder(home))
        return project + [Place("user", folder / _NAME) for folder in folders]

    def read(self, data: dict[str, Any]) -> Server:
        return super().read(data | {"url": data.get("serverUrl")})


FACET = AntigravityServers()
