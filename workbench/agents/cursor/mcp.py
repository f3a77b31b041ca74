"""Cursor's MCP servers, as documented."""

import re

from workbench.agents.cursor.adapter import config_folder
from workbench.agents.facets.mcp import Servers
from workbench.agents.facets.mcp_places import Place, ServerFiles
from workbench.home import Home

__all__ = ["FACET"]


class CursorServers(Servers):
    """Cursor takes the project's server where two have one name."""

    syntax = re.compile(r"\$\{env:(\w+)\}|\$\{(userHome|workspaceFolder)\}")

    def places(self, server_files: ServerFiles) -> list[Place]:
        home = server_files.home
        project = [Place("project", home.project_root / ".cursor/mcp.json")] if home.has_project else []
        return [*project, Place("user", config_folder(home) / "mcp.json")]

    def constants(self, home: Home) -> dict[str, str]:
        return {"userHome": str(home.path), "workspaceFolder": str(home.project_root)}


FACET = CursorServers()
