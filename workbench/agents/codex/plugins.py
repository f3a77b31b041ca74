"""Codex's plugins: a table in its settings, and a copy in its cache."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from workbench.agents.codex.adapter import AGENT
from workbench.agents.codex.paths import codex_home
from workbench.agents.facets.plugin_files import claude_layout, folders_in
from workbench.agents.facets.plugins import Plugin, Plugins
from workbench.files.keys import format_key, keys_at, lookup
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.core.staging import Staging

__all__ = ["FACET"]

_FORMAT = claude_layout((".codex-plugin/plugin.json", ".claude-plugin/plugin.json"))
_KEY = re.compile(r"(\w[\w.-]{0,200})@(\w[\w.-]{0,200})")


def _version_order(folder: Path) -> tuple[bool, list[int]]:
    return folder.name == "local", [int(number) for number in re.findall(r"\d+", folder.name)]


def _read(home: Home, key: str, *, enabled: bool) -> Plugin:
    if not (parts := _KEY.fullmatch(key)):
        return Plugin(key, "user", None, enabled, "Its key is not NAME@MARKETPLACE.")
    name, market = parts.groups()
    place = codex_home(home) / "plugins/cache" / market / name
    if versions := folders_in(place):
        plugin = _FORMAT.read(max(versions, key=_version_order), "user")
    else:
        plugin = Plugin(name, "user", None, broken=f"It is not installed: run codex plugin add {key}.")
    managed = f"It comes from a marketplace: update it with codex plugin add {key}."
    return replace(plugin, name=name, market=market, place=place, enabled=enabled, managed=managed)


class CodexPlugins(Plugins):
    """Lists, switches and removes plugins; only Codex itself installs them."""

    per_project = True
    no_install = "It takes plugins only from a marketplace: use codex plugin add."

    def installed(self, home: Home, settings: dict[str, Any]) -> list[Plugin]:
        held = "features.plugins is off." if lookup(settings, ("features", "plugins")) is False else None
        return [
            _read(home, key, enabled=lookup(settings, ("plugins", key, "enabled")) is not False).hold(held)
            for key in keys_at(settings, ("plugins",))
        ]

    def switch(self, staging: "Staging", plugin: Plugin, scope: str, *, on: bool) -> None:
        staging.set_key(AGENT.id, format_key(("plugins", plugin.id, "enabled")), on, scope)

    def remove(self, staging: "Staging", plugin: Plugin) -> None:
        super().remove(staging, plugin)
        for layer in staging.stack(AGENT.id).active:
            if layer.spec.scope in {"user", "project"} and layer.spec.file:
                staging.files.set_value(layer.spec.file, ("plugins", plugin.id), UNSET)


FACET = CodexPlugins()
