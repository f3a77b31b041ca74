"""Where Zed logs."""

from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class ZedDiagnostics(Diagnostics):
    """A full log is renamed to `Zed.log.old`."""

    def files(self, home: Home) -> list[Place]:
        folder = {
            "linux": home.xdg("data") / "zed/logs",
            "macos": home.path / "Library/Logs/Zed",
            "windows": home.app_data("Local") / "Zed/logs",
        }[home.platform]
        return [("", folder, "Zed.log*")]


FACET = ZedDiagnostics()
