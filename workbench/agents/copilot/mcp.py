"""Copilot's MCP servers, as documented."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.agents.copilot.adapter import config_folder
from workbench.agents.facets.mcp import Servers, strings
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles

__all__ = ["FACET"]


class CopilotServers(Servers):
    """Copilot prefers the servers of nearer folders. A project's files may leave out the wrapper key."""

    other_keys = (*Servers.other_keys, "tools")

    def places(self, server_files: ServerFiles) -> list[Place]:
        home = server_files.home
        folders = reversed(home.folders_down_from(home.project_root)) if home.has_project else ()
        project = (Place("project", folder / name) for folder in folders for name in (".mcp.json", ".github/mcp.json"))
        return [*project, Place("user", config_folder(home) / "mcp-config.json")]

    def entries(self, place: Place, root: Any) -> Iterator[ServerEntry]:
        is_bare = place.scope == "project" and "mcpServers" not in root
        return super().entries(replace(place, path=()) if is_bare else place, root)

    def off(self, server_files: ServerFiles, entry: ServerEntry) -> str | None:
        is_off = entry.name in strings(server_files.setting("disabledMcpServers"))
        return "It is listed in disabledMcpServers." if is_off else None

    def tools(self, server_files: ServerFiles, entry: ServerEntry) -> tuple[list[str] | None, list[str]]:  # noqa: ARG002
        listed = strings(entry.data.get("tools", ["*"]))
        return None if "*" in listed else listed, []


FACET = CopilotServers()
