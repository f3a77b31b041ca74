"""Where OpenCode logs."""

from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class OpenCodeDiagnostics(Diagnostics):
    """One appended file; older releases wrote one for each start."""

    def files(self, home: Home) -> list[Place]:
        return [("", home.xdg("data") / "opencode/log", "*.log*")]


FACET = OpenCodeDiagnostics()
