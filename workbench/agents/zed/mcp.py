"""Zed's context servers."""

from typing import Any

from msgspec import UNSET

from workbench.agents.facets.mcp import Server, Servers
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.files.keys import keys_at, lookup

__all__ = ["FACET"]


def _profile(server_files: ServerFiles) -> tuple[str, ...]:
    chosen = server_files.setting("agent", "default_profile")
    return "agent", "profiles", chosen if isinstance(chosen, str) else "write"


class ZedServers(Servers):
    """Zed's entries have no type and no references, and their tools are switched in the default profile."""

    transports = ("stdio", "http")
    syntax = None
    has_fallbacks = False
    address_keys = ("url",)
    enabled_key = "enabled"

    def places(self, server_files: ServerFiles) -> list[Place]:
        return server_files.settings_places("context_servers")

    def write(self, server: Server) -> dict[str, Any]:
        data = {key: value for key, value in super().write(server).items() if key != "type"}
        return data | {"args": data.get("args", [])} if server.transport == "stdio" else data

    def fault(self, entry: ServerEntry) -> str | None:
        return None if "settings" in entry.data else super().fault(entry)

    def actions(self, server_files: ServerFiles, entry: ServerEntry) -> set[str]:
        return super().actions(server_files, entry) | {"tools"}

    def tools(self, server_files: ServerFiles, entry: ServerEntry) -> tuple[list[str] | None, list[str]]:
        path = (*_profile(server_files), "context_servers", entry.name, "tools")
        listed = keys_at(server_files.settings, path)
        return None, [tool for tool in listed if server_files.setting(*path, tool) is False]

    def switch_tool(self, server_files: ServerFiles, entry: ServerEntry, tool: str, *, on: bool) -> None:
        file, profile = server_files.settings_file("user"), _profile(server_files)
        if lookup(server_files.root(file), (*profile, "name")) is UNSET:
            server_files.put(file, (*profile, "name"), profile[-1].title())
        server_files.put(file, (*profile, "context_servers", entry.name, "tools", tool), on)


FACET = ZedServers()
