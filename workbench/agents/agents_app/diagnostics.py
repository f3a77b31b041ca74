"""Where the Agents app logs."""

from workbench.agents.agents_app.paths import root
from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class AgentsAppDiagnostics(Diagnostics):
    """The Agents app has one log, its daemon's, which moved between releases."""

    def files(self, home: Home) -> list[Place]:
        return [("", folder, "daemon.log*") for folder in (root(home), home.path / "Library/Logs/Agents")]


FACET = AgentsAppDiagnostics()
