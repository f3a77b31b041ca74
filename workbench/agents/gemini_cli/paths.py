"""Where Gemini CLI keeps its files."""

from pathlib import Path

from workbench.home import Home

__all__ = ["gemini_folder"]


def gemini_folder(home: Home) -> Path:
    return (home.variable_path("GEMINI_CLI_HOME") or home.path) / ".gemini"
