"""The settings files of Copilot, and the rules by which it reads them."""

from pathlib import Path

from workbench.agents.copilot import FACETS, NAME
from workbench.agents.installation import Program
from workbench.agents.read_only import ReadOnlyAgent
from workbench.home import Home

__all__ = ["AGENT", "config_folder"]


def config_folder(home: Home) -> Path:
    return home.variable_path("COPILOT_HOME") or home.path / ".copilot"


class Copilot(ReadOnlyAgent):
    """GitHub's command-line agent. Its config.json holds sign-in data, and is never read."""

    id = "copilot"
    name = NAME
    facets = FACETS
    program = Program(("copilot",), "@github/copilot")

    def own_paths(self, home: Home) -> list[Path]:
        return [config_folder(home)]

    def settings_files(self, home: Home) -> tuple[list[Path], list[str]]:
        in_project = [".github/copilot/settings.json", ".github/copilot/settings.local.json"]
        return [config_folder(home) / "settings.json"], in_project


AGENT = Copilot()
