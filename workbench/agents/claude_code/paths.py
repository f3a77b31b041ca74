"""Where Claude Code keeps its files."""

from pathlib import Path

from workbench.home import Home

__all__ = ["config_folder", "managed_folder", "state_file"]


def config_folder(home: Home) -> Path:
    return home.variable_path("CLAUDE_CONFIG_DIR") or home.path / ".claude"


def state_file(home: Home) -> Path:
    """Program state, and the MCP servers of the user and local scopes."""
    return (home.variable_path("CLAUDE_CONFIG_DIR") or home.path) / ".claude.json"


def managed_folder(home: Home) -> Path | None:
    return home.system(
        linux="etc/claude-code", macos="Library/Application Support/ClaudeCode", windows="Program Files/ClaudeCode"
    )
