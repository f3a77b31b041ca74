"""Set up and reach the agents' MCP servers."""

from tests.sandbox import CODEX
from workbench.mcp.service import McpService

STATE = "~/.claude.json"
SECRET = "dummy-hunter2-value"
WRITABLE = ["claude-code", "codex", "gemini-cli", "opencode", "zed", "zidane", "agents-app"]


def feature(wb):
    return wb.source.feature(McpService)


def trust(box):
    box.write(CODEX, f'[projects."{box.project.as_posix()}"]\ntrust_level = "trusted"\n')
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
