"""Cursor's MCP servers, as documented."""

import re

from workbench.agents.cursor.adapter import config_folder
from workbench.agents.facets.mcp import Servers
from workbench.agents.facets.mcp_places import Place, ServerFiles
from workbench.home import Home

__all__ = ["FACET"]


class CursorServers(Servers):
    """The project wins a clash."""

    syntax = re.compile(r"\$\{env:(\w+)\}|\$\{(userHome|workspaceFolder)\}")

    def places(self, scene: ServerFiles) -> list[Place]:
        home = scene.home
        project = [Place("project", home.project_root / ".cursor/mcp.json")] if home.has_project else []
        return [*project, Place("user", config_folder(home) / "mcp.json")]

    def constants(self, home: Home) -> dict[str, str]:
        return {"userHome": str(home.path), "workspaceFolder": str(home.project_root)}


FACET = CursorServers()
