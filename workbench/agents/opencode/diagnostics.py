"""Where OpenCode logs."""

from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class OpenCodeDiagnostics(Diagnostics):
    """Finds the one log file, or the file for each start that older releases wrote."""

    def files(self, home: Home) -> list[Place]:
        return [("", home.xdg("data") / "opencode/log", "*.log*")]


FACET = OpenCodeDiagnostics()
