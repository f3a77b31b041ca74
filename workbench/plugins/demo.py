"""The demo's plugins and extensions."""

from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.home import Home

__all__ = ["write"]

_OPTIONS = {
    "audience": {"type": "string", "title": "Audience", "description": "Who reads the notes.", "default": "customers"},
    "max_items": {"type": "number", "title": "Most items", "description": "In one release.", "min": 1, "default": 12},
    "draft": {"type": "boolean", "title": "Draft only", "description": "Never publish unasked.", "default": True},
    "api_token": {"type": "string", "title": "Tracker token", "description": "To link issues.", "sensitive": True},
}


def write(home: Home, projects: list[Path]) -> None:
    notes, gemini = home.path / ".claude/skills/release-kit", home.path / ".gemini/extensions"
    files = {
        notes / ".claude-plugin/plugin.json": {
            "name": "release-kit",
            "version": "1.4.0",
            "description": "Drafts release notes from merged changes.",
            "userConfig": _OPTIONS,
        },
        notes / "commands/draft-release.md": "Draft the notes for the changes since the last tag.\n",
        notes / "agents/proofreader.md": "---\nname: proofreader\ndescription: Checks release notes.\n---\nBe brief.\n",
        gemini / "sql-review/gemini-extension.json": {
            "name": "sql-review",
            "version": "0.9.2",
            "description": "Reviews migrations before they run.",
            "settings": [{"name": "Dialect", "description": "Such as postgres.", "envVar": "SQL_DIALECT"}],
        },
        gemini / "sql-review/commands/explain.toml": 'prompt = "Explain the plan of this query: {{args}}"\n',
        gemini / "old-linter/gemini-extension.json": {"name": "old-linter"},
        projects[0] / ".opencode/plugins/notify.js": "export const notify = async () => ({});\n",
    }
    for file, content in files.items():
        write_file(file, content)
