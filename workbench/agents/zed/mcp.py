"""Zed's context servers."""

from typing import Any

from msgspec import UNSET

from workbench.agents.facets.mcp import Server, Servers
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.files.keys import keys_at, lookup

__all__ = ["FACET"]


def _profile(scene: ServerFiles) -> tuple[str, ...]:
    chosen = scene.setting("agent", "default_profile")
    return "agent", "profiles", chosen if isinstance(chosen, str) else "write"


class ZedServers(Servers):
    """Entries have no type and no references. Tools are switched in the default profile."""

    transports = ("stdio", "http")
    syntax = None
    has_fallbacks = False
    address_keys = ("url",)
    enabled_key = "enabled"

    def places(self, scene: ServerFiles) -> list[Place]:
        return scene.settings_places("context_servers")

    def write(self, server: Server) -> dict[str, Any]:
        data = {key: value for key, value in super().write(server).items() if key != "type"}
        return data | {"args": data.get("args", [])} if server.transport == "stdio" else data

    def fault(self, entry: ServerEntry) -> str | None:
        return None if "settings" in entry.data else super().fault(entry)

    def actions(self, scene: ServerFiles, entry: ServerEntry) -> set[str]:
        return super().actions(scene, entry) | {"tools"}

    def tools(self, scene: ServerFiles, entry: ServerEntry) -> tuple[list[str] | None, list[str]]:
        path = (*_profile(scene), "context_servers", entry.name, "tools")
        return None, [tool for tool in keys_at(scene.settings, path) if scene.setting(*path, tool) is False]

    def switch_tool(self, scene: ServerFiles, entry: ServerEntry, tool: str, *, on: bool) -> None:
        file, profile = scene.settings_file("user"), _profile(scene)
        if lookup(scene.root(file), (*profile, "name")) is UNSET:
            scene.put(file, (*profile, "name"), profile[-1].title())
        scene.put(file, (*profile, "context_servers", entry.name, "tools", tool), on)


FACET = ZedServers()
