"""Where Codex keeps its files."""

from collections.abc import Sequence
from pathlib import Path

from workbench.files.disk import exists
from workbench.home import Home

__all__ = ["codex_home", "config_file", "marked_root"]


def codex_home(home: Home) -> Path:
    return home.variable_path("CODEX_HOME") or home.path / ".codex"


def config_file(home: Home) -> Path:
    return codex_home(home) / "config.toml"


def marked_root(home: Home, markers: Sequence[object]) -> Path:
    """Find the project's root: the nearest folder that holds one of the markers, or else the working folder."""
    marked = (folder for folder in home.ancestors() if any(exists(folder / str(marker)) for marker in markers))
    return next(marked, home.cwd)
