"""Gemini CLI's MCP servers."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from msgspec import UNSET

from workbench.agents.facets.mcp import Key, Server, Servers, strings
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.files.disk import exists, is_file
from workbench.files.dotenv import env_values
from workbench.files.keys import lookup

__all__ = ["FACET"]

_EXCLUDED = ("mcp", "excluded")
_CALLBACK = "http://localhost:{}/oauth/callback"


def _port_in(address: Any) -> str:
    return found[1] if (found := re.fullmatch(_CALLBACK.format(r"(\d+)"), str(address))) else ""


def _switches(scene: ServerFiles) -> Path:
    return gemini_folder(scene.home) / "mcp-server-enablement.json"


def _untrusted(scene: ServerFiles) -> bool:
    return any("not a trusted" in (layer.skipped or "") for layer in scene.layers)


def _own_env_files(scene: ServerFiles) -> list[Path]:
    return [gemini_folder(scene.home) / ".env", scene.home.path / ".env"]


def _first(scene: ServerFiles, files: list[Path]) -> Path | None:
    return next((file for file in files if is_file(file) or (not exists(file) and scene.values_text(file))), None)


def _env_file(scene: ServerFiles) -> Path | None:
    folders = [] if _untrusted(scene) else scene.home.ancestors()
    nearer = (folder / name for folder in folders for name in (".gemini/.env", ".env"))
    return _first(scene, [*nearer, *_own_env_files(scene)])


class GeminiServers(Servers):
    """Entries have no `enabled` key; a file of switches and two lists decide."""

    syntax = re.compile(r"\$\{(\w+(?::-[^}]{,1000}+)?)\}|\$([A-Za-z_]\w*)")
    has_cwd = True
    address_keys = ("type", "url", "httpUrl")
    tool_keys = ("includeTools", "excludeTools")
    oauth_keys: ClassVar = {
        "client_id": Key(("oauth", "clientId")),
        "client_secret": Key(("oauth", "clientSecret")),
        "callback_port": Key(("oauth", "redirectUri"), _CALLBACK.format, _port_in),
        "scopes": Key(("oauth", "scopes"), str.split),
    }

    def places(self, scene: ServerFiles) -> list[Place]:
        return scene.settings_places("mcpServers")

    def read(self, data: dict[str, Any]) -> Server:
        return super().read(data | {"url": data["httpUrl"], "type": "http"} if data.get("httpUrl") else data)

    def write(self, server: Server) -> dict[str, Any]:
        data = super().write(server)
        return data | {"oauth": {"enabled": True} | data["oauth"]} if server.oauth else data

    def off(self, scene: ServerFiles, entry: ServerEntry) -> str | None:
        allowed = scene.setting("mcp", "allowed")
        if lookup(scene.files.data(_switches(scene)), (entry.name.lower(), "enabled")) is False:
            return "It is switched off."
        if entry.name in strings(scene.setting(*_EXCLUDED)):
            return "It is listed in mcp.excluded."
        return "It is not listed in mcp.allowed." if strings(allowed) and entry.name not in allowed else None

    def holds_all(self, scene: ServerFiles) -> str | None:
        return "No server starts in a folder that is not trusted." if _untrusted(scene) else None

    def actions(self, scene: ServerFiles, entry: ServerEntry) -> set[str]:
        here = {"switch here"} if scene.home.has_project and not _untrusted(scene) else set()
        return super().actions(scene, entry) | {"switch"} | here

    def switch(self, scene: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        scene.put(_switches(scene), (entry.name.lower(),), UNSET if on else {"enabled": False})
        if on:
            scene.set_member(scene.settings_file("user"), _EXCLUDED, entry.name, present=False)

    def switch_here(self, scene: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        scene.set_member(scene.settings_file("project"), _EXCLUDED, entry.name, present=not on)

    def up_front(self, scene: ServerFiles, entry: ServerEntry) -> bool:  # noqa: ARG002
        return True

    def variables(self, scene: ServerFiles, entry: ServerEntry) -> Mapping[str, str]:  # noqa: ARG002
        return {**(env_values(scene.values_text(file)) if (file := _env_file(scene)) else {}), **scene.home.environ}

    def project_variables(self, scene: ServerFiles) -> set[str]:
        file = _env_file(scene)
        is_theirs = file and file not in _own_env_files(scene)
        return env_values(scene.values_text(file)).keys() - scene.home.environ.keys() if file and is_theirs else set()

    def store_secret(self, scene: ServerFiles, name: str, value: str) -> Path:
        # Only one such file is read, so a new one would hide the one that is there.
        file = _first(scene, _own_env_files(scene)) or _own_env_files(scene)[0]
        scene.store_in_env_file(file, name, value)
        return file


FACET = GeminiServers()
