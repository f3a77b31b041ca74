"""The settings files of Cursor, and the rules by which it reads them."""

from pathlib import Path

from workbench.agents.cursor import FACETS, NAME
from workbench.agents.installation import Program
from workbench.agents.read_only import ReadOnlyAgent
from workbench.home import Home

__all__ = ["AGENT", "config_folder"]


def config_folder(home: Home) -> Path:
    return home.path / ".cursor"


class Cursor(ReadOnlyAgent):
    """Cursor, of which only the command-line program's settings are read."""

    id = "cursor"
    name = NAME
    facets = FACETS
    program = Program(("cursor-agent", "cursor"), mac_app="Cursor.app")

    def own_paths(self, home: Home) -> list[Path]:
        return [config_folder(home)]

    def settings_files(self, home: Home) -> tuple[list[Path], list[str]]:
        moved = home.variable_path("XDG_CONFIG_HOME") if home.platform == "linux" else None
        return [(moved / "cursor" if moved else config_folder(home)) / "cli-config.json"], [".cursor/cli.json"]


AGENT = Cursor()
