"""The settings files of Grok, and the rules by which it reads them."""

from pathlib import Path

from workbench.agents.grok import FACETS, NAME
from workbench.agents.installation import Program
from workbench.agents.read_only import ReadOnlyAgent
from workbench.home import Home

__all__ = ["AGENT", "config_folder"]


def config_folder(home: Home) -> Path:
    return home.variable_path("GROK_HOME") or home.path / ".grok"


class Grok(ReadOnlyAgent):
    """The command-line agent of xAI, not the community tools of the same name."""

    id = "grok"
    name = NAME
    facets = FACETS
    program = Program(("grok",))

    def own_paths(self, home: Home) -> list[Path]:
        return [config_folder(home)]

    def settings_files(self, home: Home) -> tuple[list[Path], list[str]]:
        return [config_folder(home) / "config.toml"], [".grok/config.toml"]


AGENT = Grok()
