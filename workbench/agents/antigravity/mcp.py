"""Antigravity's MCP servers, as reported."""

from typing import Any

from workbench.agents.antigravity.adapter import config_folder
from workbench.agents.facets.mcp import Server, Servers
from workbench.agents.facets.mcp_places import Place, ServerFiles

__all__ = ["FACET"]

_NAME = "mcp_config.json"


class AntigravityServers(Servers):
    """A remote server has `serverUrl`, not `url`."""

    syntax = None
    address_keys = ("serverUrl",)

    def places(self, scene: ServerFiles) -> list[Place]:
        home = scene.home
        project = [Place("project", home.project_root / ".agents" / _NAME)] if home.has_project else []
        return [
            *project,
            Place("user", home.path / ".gemini/config" / _NAME),
            Place("user", config_folder(home) / _NAME),
        ]

    def read(self, data: dict[str, Any]) -> Server:
        return super().read(data | {"url": data.get("serverUrl")})


FACET = AntigravityServers()
