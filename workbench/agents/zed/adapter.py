"""The settings files of Zed, and the rules by which it reads them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import UNSET

from workbench.agents.compaction import FALLBACK, parse_threshold
from workbench.agents.contract import GRANTS, RESTRICTS, Agent, Effect, Fix, Layer, Merge, Problem
from workbench.agents.installation import Program
from workbench.agents.zed import FACETS, NAME
from workbench.files.keys import lookup, with_value
from workbench.files.schema import Violation
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["AGENT", "config_folder"]

_USER_ONLY = ("agent", "language_models", "agent_servers", "session")
_OTHER_CHANNELS = ("preview", "nightly", "dev")
_THRESHOLD = ("agent", "auto_compact", "threshold")
_LARGEST_LIKELY_PERCENTAGE = 100
_MODES = ("deny", None, "allow")


def config_folder(home: Home) -> Path:
    if home.platform == "windows":
        return home.app_data("Roaming") / "Zed"
    if home.platform == "macos":
        return home.path / ".config/zed"
    return (home.variable_path("FLATPAK_XDG_CONFIG_HOME") or home.xdg("config")) / "zed"


class Zed(Agent):
    """Zed reads its settings as JSONC, and drops only the value that is wrong."""

    id = "zed"
    name = NAME
    facets = FACETS
    about = (
        "Agent settings live in your own settings.json; its stable and operating-system blocks beat the rest of it.",
        "A project's .zed/settings.json can add MCP servers or disable AI, but agent settings do nothing there.",
        "Comments and trailing commas are kept. Zed drops a wrongly typed value and loads the rest.",
    )
    program = Program(
        ("zed", "zeditor", "zedit", "zed-editor"),
        mac_app="Zed.app",
        folders=("AppData/Local/Programs/Zed/bin",),
        install={
            "linux": "curl -f https://zed.dev/install.sh | sh",
            "macos": "brew install --cask zed",
            "windows": "winget install -e --id ZedIndustries.Zed",
        },
    )

    schema_is_complete = False
    merge_rules = {
        "disable_ai": Merge.ANY_TRUE,
        "agent.tool_permissions.tools.*.always_allow": Merge.APPEND,
        "agent.tool_permissions.tools.*.always_confirm": Merge.APPEND,
        "agent.tool_permissions.tools.*.always_deny": Merge.APPEND,
        "agent.sandbox_permissions.network_hosts": Merge.APPEND,
        "agent.sandbox_permissions.write_paths": Merge.APPEND,
    }
    safeguards = {
        "agent.tool_permissions.default": _MODES,
        "agent.tool_permissions.tools.*.default": _MODES,
        "agent.tool_permissions.tools.*.always_allow": GRANTS,
        "agent.tool_permissions.tools.*.always_confirm": RESTRICTS,
        "agent.tool_permissions.tools.*.always_deny": RESTRICTS,
        "agent.sandbox_permissions.allow_all_hosts": (None, True),
        "agent.sandbox_permissions.allow_fs_write_all": (None, True),
        "agent.sandbox_permissions.allow_unsandboxed": (None, True),
        "agent.sandbox_permissions.network_hosts": GRANTS,
        "agent.sandbox_permissions.write_paths": GRANTS,
        "session.trust_all_worktrees": (None, True),
    }

    def layers(self, home: Home, files: Workspace) -> list[Layer]:
        file = config_folder(home) / "settings.json"
        user = Layer("user", file)
        unused = [
            replace(user, root=(channel,), skipped=f"only Zed {channel} reads it", standby=True)
            for channel in _OTHER_CHANNELS
        ]
        blocks = [replace(user, root=(block,)) for block in ("stable", home.platform)]
        layers = [replace(user, preferred=True), *unused, *blocks]
        if home.has_project:
            trusts_all = lookup(files.data(file), ("session", "trust_all_worktrees")) is True
            caveat = None if trusts_all else "applies once you have trusted this folder in Zed"
            layers += [
                Layer("project", folder / ".zed/settings.json", caveat=caveat, preferred=folder == home.project_root)
                for folder in home.folders_down_from(home.project_root)
            ]
        return layers

    def judge(self, layer: Layer, violation: Violation) -> Problem | None:
        path, value = violation.path, violation.value
        is_old_switch = path == ("agent", "play_sound_when_agent_done") and isinstance(value, bool)
        return None if value is None or is_old_switch or path == _THRESHOLD else super().judge(layer, violation)

    def inspect(self, home: Home, layer: Layer, data: dict[str, Any]) -> Iterator[Problem]:
        if layer.scope == "project":
            message = f"has no effect in a project; set it in {config_folder(home) / 'settings.json'}"
            yield from (Problem((key,), message, Effect.DROPS_VALUE) for key in _USER_ONLY if key in data)
        elif (value := lookup(data, _THRESHOLD)) not in (UNSET, None):
            yield from _threshold_problems(layer, value)

    def normalize(self, data: dict[str, Any]) -> dict[str, Any]:
        data = _without_nulls(data)
        sound, permissions = ("agent", "play_sound_when_agent_done"), ("agent", "tool_permissions")
        if isinstance(old_switch := lookup(data, sound), bool):
            data = with_value(data, sound, "always" if old_switch else "never")
        if lookup(data, (*permissions, "default")) is UNSET:
            data = with_value(data, (*permissions, "default"), lookup(data, (*permissions, "default_mode")))
        return data

    def own_paths(self, home: Home) -> list[Path]:
        return [config_folder(home)]

    def text_files(self, home: Home) -> list[Path]:
        return [config_folder(home) / "AGENTS.md"]


def _threshold_problems(layer: Layer, value: Any) -> Iterator[Problem]:
    def as_percentage(share: float) -> Fix | None:
        file, text = layer.file, f"{share:g}%"
        if file is None:
            return None
        return Fix(f'Change it to "{text}"', lambda files: files.set_value(file, (*layer.root, *_THRESHOLD), text))

    threshold = parse_threshold(value)
    if threshold is None:
        fix = as_percentage(value * 100) if isinstance(value, float) and 0 < value <= 1 else None
        message = f'must be a percentage such as "80%" or a whole number of tokens other than 0; Zed uses {FALLBACK}'
        yield Problem(_THRESHOLD, message, Effect.DROPS_VALUE, fix)
    elif threshold.unit == "used" and threshold.amount <= _LARGEST_LIKELY_PERCENTAGE:
        message = f"means {threshold.amount:g} tokens, not percent, so every conversation is compacted at once"
        yield Problem(_THRESHOLD, message, Effect.ADVICE, as_percentage(threshold.amount))


def _without_nulls(data: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in data.items() if value is not None}
    return {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in kept.items()}


AGENT = Zed()
