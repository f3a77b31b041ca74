"""Where Claude Code logs."""

from workbench.agents.claude_code import paths
from workbench.agents.facets.diagnostics import Diagnostics, Place
from workbench.home import Home

__all__ = ["FACET"]


class ClaudeCodeDiagnostics(Diagnostics):
    """Finds the debug logs, written only with `--debug`, and the MCP logs, always written for each folder."""

    def files(self, home: Home) -> list[Place]:
        cache = {
            "linux": home.xdg("cache") / "claude-cli-nodejs",
            "macos": home.path / "Library/Caches/claude-cli-nodejs",
            "windows": home.app_data("Local") / "claude-cli-nodejs/Cache",
        }[home.platform]
        project = paths.slug_of(home.cwd) if home.has_project else "*"
        return [("", paths.config_folder(home) / "debug", "*.txt"), ("mcp", cache, f"{project}/mcp-logs-*/*")]


FACET = ClaudeCodeDiagnostics()
