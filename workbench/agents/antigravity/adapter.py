"""The settings files of Antigravity, and the rules by which it reads them."""

from pathlib import Path

from workbench.agents.antigravity import FACETS, NAME
from workbench.agents.installation import Program
from workbench.agents.read_only import ReadOnlyAgent
from workbench.home import Home

__all__ = ["AGENT", "config_folder"]


def config_folder(home: Home) -> Path:
    return home.path / ".gemini/antigravity-cli"


class Antigravity(ReadOnlyAgent):
    """Antigravity keeps its files in ~/.gemini, which it shares with Gemini CLI."""

    id = "antigravity"
    name = NAME
    facets = FACETS
    program = Program(("agy", "antigravity"), mac_app="Antigravity.app")

    def own_paths(self, home: Home) -> list[Path]:
        return [config_folder(home)]

    def settings_files(self, home: Home) -> tuple[list[Path], list[str]]:
        return [config_folder(home) / "settings.json"], []


AGENT = Antigravity()
