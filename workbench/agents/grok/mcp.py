"""Grok's MCP servers, as documented."""

from workbench.agents.facets.mcp import Servers
from workbench.agents.facets.mcp_places import Place, ServerFiles

__all__ = ["FACET"]


class GrokServers(Servers):
    """Its own, then those that it borrows by default."""

    enabled_key = "enabled"

    def places(self, scene: ServerFiles) -> list[Place]:
        home, root = scene.home, scene.home.project_root
        borrowed = [
            Place("user", home.path / ".claude.json"),
            Place("project", root / ".cursor/mcp.json"),
            Place("user", home.path / ".cursor/mcp.json"),
            Place("project", root / ".mcp.json"),
        ]
        return [*scene.settings_places("mcp_servers"), *(p for p in borrowed if home.has_project or p.scope == "user")]


FACET = GrokServers()
