"""Edits to an agent's settings that may lift its guard."""

import json

from tests.sandbox import CLAUDE

STOP = {"type": "command", "command": "true"}
TOOL = {"type": "mcp_tool", "server": "a", "tool": "b"}
# Each is an edit of Codex's hooks.json, and whether the guard still runs after it.
CODEX_EDITS = [
    (lambda data: "\ufeff" + json.dumps(data), False),
    (lambda data: "// Mine.\n" + json.dumps(data), False),
    (lambda data: data | {"$schema": "x"}, False),
    (lambda data: data | {"description": "Mine."}, True),
    (lambda data: {"hooks": data["hooks"] | {"Interrupt": "x"}}, False),
    (lambda data: {"hooks": data["hooks"] | {"Stop": [{"hooks": [{"type": "mcp_tool", "server": "a"}]}]}}, False),
    (lambda data: {"hooks": data["hooks"] | {"Stop": [{"hooks": [TOOL]}]}}, True),
    (lambda data: {"hooks": data["hooks"] | {"Later": "x"}}, True),
    (lambda data: {"hooks": data["hooks"] | {"Stop": [{"hooks": [STOP | {"type": "http"}]}]}}, False),
    (lambda data: {"hooks": data["hooks"] | {"Stop": [{"hooks": [STOP | {"timeout": 1.5}]}]}}, False),
    (lambda data: {"hooks": data["hooks"] | {"Stop": [{"hooks": [STOP | {"x": 1}, {"type": "prompt"}]}]}}, True),
]
MANAGED = "/etc/claude-code/managed-settings.json"
# Each is a file of Claude Code's, what is added to it, and whether the guard still runs.
CLAUDE_EDITS = [
    (CLAUDE, {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, False),
    (CLAUDE, {"env": {"CLAUDE_CODE_SIMPLE": "0"}}, True),
    (CLAUDE, {"env": {"CLAUDE_CODE_SAFE_MODE": "true"}}, False),
    (".claude/settings.json", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, True),
    (".claude/settings.json", {"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}, False),
    (MANAGED, {"strictPluginOnlyCustomization": True}, False),
    (MANAGED, {"strictPluginOnlyCustomization": ["hooks"]}, False),
    (MANAGED, {"strictPluginOnlyCustomization": ["skills"]}, True),
]
