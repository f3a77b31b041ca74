"""Where Claude Code keeps its files."""

import re
from pathlib import Path

from workbench.home import Home

__all__ = ["DESKTOP_SESSIONS", "config_folder", "desktop_sessions", "managed_folder", "slug_of", "state_file"]

DESKTOP_SESSIONS = "local-agent-mode-sessions"


def config_folder(home: Home) -> Path:
    return home.variable_path("CLAUDE_CONFIG_DIR") or home.path / ".claude"


def state_file(home: Home) -> Path:
    """The file that holds the program's state, and the MCP servers of the user and local scopes."""
    return (home.variable_path("CLAUDE_CONFIG_DIR") or home.path) / ".claude.json"


def slug_of(project: Path) -> str:
    """Name the folder in which Claude Code keeps a project's logs and memory."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(project))


def desktop_sessions(home: Home) -> list[Path]:
    """Where Claude Desktop keeps its agent sessions, on each system: a home may have been copied from another."""
    roots = (home.application_support, home.app_data("Roaming"), home.xdg("config"))
    return [root / "Claude" / DESKTOP_SESSIONS for root in roots]


def managed_folder(home: Home) -> Path | None:
    return home.system(
        linux="etc/claude-code", macos="Library/Application Support/ClaudeCode", windows="Program Files/ClaudeCode"
    )
