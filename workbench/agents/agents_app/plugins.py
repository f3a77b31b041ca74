"""The plugins that the Agents app hands to the agents it starts."""

from pathlib import Path
from typing import Any

from workbench.agents.facets.plugin_files import ANY_MANIFEST, claude_layout, folders_in
from workbench.agents.facets.plugins import Plugin, Plugins
from workbench.home import Home

__all__ = ["FACET"]

_FORMAT = claude_layout(ANY_MANIFEST)


class AgentsAppPlugins(Plugins):
    """The Agents app takes every folder in .agents/plugins. The index beside them is its own, and is written anew."""

    formats = (_FORMAT,)
    no_switch = "The Agents app has no switch: it hands on every plugin, a project's once you approve it there."

    def shelves(self, home: Home, kind: str) -> dict[str, Path]:  # noqa: ARG002
        project = {"project": home.project_root / ".agents/plugins"} if home.has_project else {}
        return {"user": home.path / ".agents/plugins"} | project

    def installed(self, home: Home, settings: dict[str, Any]) -> list[Plugin]:  # noqa: ARG002
        shelves = {shelf: scope for scope, shelf in reversed(self.shelves(home, "plugin").items())}
        return [_FORMAT.read(folder, scope) for shelf, scope in shelves.items() for folder in folders_in(shelf)]


FACET = AgentsAppPlugins()
