"""Where Zed logs."""

from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class ZedDiagnostics(Diagnostics):
    """Zed keeps one log, and renames it to `Zed.log.old` when it is full."""

    def files(self, home: Home) -> list[Place]:
        folder = {
            "linux": home.xdg("data") / "zed/logs",
            "macos": home.path / "Library/Logs/Zed",
            "windows": home.app_data("Local") / "Zed/logs",
        }[home.platform]
        return [("", folder, "Zed.log*")]


FACET = ZedDiagnostics()
