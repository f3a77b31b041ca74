"""Where Gemini CLI logs."""

import glob

from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class GeminiCliDiagnostics(Diagnostics):
    """Finds the log, which is kept only if a variable names a file."""

    def files(self, home: Home) -> list[Place]:
        file = home.variable_path("GEMINI_DEBUG_LOG_FILE")
        return [("", file.parent, glob.escape(file.name))] if file else []


FACET = GeminiCliDiagnostics()
