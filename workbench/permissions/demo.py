"""The demo's keybindings, safelists and permission rules."""

from pathlib import Path

from workbench.agents.zed.adapter import config_folder as zed_folder
from workbench.agents.zidane import paths as zidane
from workbench.core.demo_files import write_file
from workbench.files.document import Document
from workbench.home import Home

__all__ = ["write"]

_ZED = {
    "tool_permissions": {
        "tools": {
            "terminal": {"always_allow": [{"pattern": "^npm test"}], "always_confirm": [{"pattern": "^git push"}]}
        }
    },
    "model_parameters": [{"temperature": 0.7}, {"provider": "anthropic", "temperature": 0.2}],
}
_CHAT = {"ctrl+e": "chat:externalEditor", "ctrl+s": None}


def write(home: Home, projects: list[Path]) -> None:
    shop, billing, _ = map(str, projects)
    config, settings = zidane.folder(home, "config"), zed_folder(home) / "settings.json"
    document = Document(str(settings), settings.read_text(encoding="utf-8"), "json")
    for key, value in _ZED.items():
        document = document.with_value(("agent", key), value)
    files = {
        settings: document.text,
        settings.with_name("keymap.json"): [
            {"context": "Workspace", "bindings": {"ctrl-alt-a": "agent::OpenSettings"}}
        ],
        home.path / ".claude/keybindings.json": {"bindings": [{"context": "Chat", "bindings": _CHAT}]},
        home.path / ".gemini/keybindings.json": [
            {"command": "-app.toggleYolo", "key": "ctrl+y"},
            {"command": "input.openExternalEditor", "key": "ctrl+e"},
        ],
        config / "keybindings.json": {"openTodos": "ctrl+o"},
        config / "projects.json": {
            shop: {"safelist": ["edit", "shell:git:*"]},
            billing: {"safelist": ["shell:pytest:*"]},
        },
    }
    for file, content in files.items():
        write_file(file, content)
