"""Grok's MCP servers, as documented."""

from workbench.agents.facets.mcp import Servers
from workbench.agents.facets.mcp_places import Place, ServerFiles

__all__ = ["FACET"]


class GrokServers(Servers):
    """Grok takes its own servers, then those that it borrows from other agents by default."""

    enabled_key = "enabled"

    def places(self, server_files: ServerFiles) -> list[Place]:
        home, root = server_files.home, server_files.home.project_root
        borrowed = [
            Place("user", home.path / ".claude.json"),
            Place("project", root / ".cursor/mcp.json"),
            Place("user", home.path / ".cursor/mcp.json"),
            Place("project", root / ".mcp.json"),
        ]
        own = server_files.settings_places("mcp_servers")
        return own + [place for place in borrowed if home.has_project or place.scope == "user"]


FACET = GrokServers()
