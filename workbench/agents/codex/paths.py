"""Where Codex keeps its files."""

from pathlib import Path

from workbench.home import Home

__all__ = [
    "codex_home",
    "config_file",
]


def codex_home(home: Home) -> Path:
    return home.variable_path("CODEX_HOME") or home.path / ".codex"


def config_file(home: Home) -> Path:
    return codex_home(home) / "config.toml"
