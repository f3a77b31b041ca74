"""Where Codex keeps its files."""

from pathlib import Path

from workbench.home import Home

__all__ = ["codex_home"]


def codex_home(home: Home) -> Path:
    return home.variable_path("CODEX_HOME") or home.path / ".codex"
