"""Where an agent writes its debug and MCP logs."""

from collections.abc import Iterable
from pathlib import Path

from workbench.agents.facets import Facet
from workbench.home import Home

__all__ = ["Diagnostics", "Place"]

Place = tuple[str, Path, str]
"""The kind of log ("" for the main one), a folder, and a glob in it that also matches rotated files."""


class Diagnostics(Facet):
    """One agent's debug logs, which are text files or rows of a database."""

    module = "diagnostics"

    def files(self, home: Home) -> Iterable[Place]:  # noqa: ARG002
        return ()

    def rows(self, home: Home, after: int, limit: int) -> Iterable[tuple[int, float, str, str]]:  # noqa: ARG002
        """The latest rows past a number, oldest first: each one's number, time, level and text."""
        return ()
