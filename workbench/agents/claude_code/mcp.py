"""Claude Code's MCP servers: in its state file and in `.mcp.json`, never in settings."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, ClassVar

from workbench.agents.claude_code import paths
from workbench.agents.facets.mcp import Key, Server, Servers, model_name, string_map, strings
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.files.keys import KeyPath, keys_at, lookup
from workbench.home import Home

__all__ = ["FACET"]

_DENY = ("permissions", "deny")
_ALLOWED, _DENIED = "allowedMcpServers", "deniedMcpServers"


def _this_project(home: Home) -> KeyPath:
    return "projects", (home.main_repository or home.cwd).as_posix()


def _full_name(entry: ServerEntry) -> str:
    return f"plugin:{entry.place.plugin.partition('@')[0]}:{entry.name}" if entry.place.plugin else entry.name


def _tool_prefix(entry: ServerEntry) -> str:
    return f"mcp__{model_name(_full_name(entry))}__"


def _rules(scene: ServerFiles, key: str) -> list[dict[str, Any]] | None:
    return [each for each in rules if isinstance(each, dict)] if isinstance(rules := scene.setting(key), list) else None


def _covers(rule: dict[str, Any], entry: ServerEntry) -> bool:
    data, pattern = entry.data, rule.get("serverUrl")
    is_its_url = isinstance(pattern, str) and fnmatchcase(str(data.get("url")), re.sub(r"[?[]", r"[\g<0>]", pattern))
    is_its_command = rule.get("serverCommand") == [data.get("command"), *strings(data.get("args"))]
    return is_its_url or is_its_command or rule.get("serverName") == _full_name(entry)


def _blocked(scene: ServerFiles, entry: ServerEntry) -> str | None:
    if any(_covers(rule, entry) for rule in _rules(scene, _DENIED) or ()):
        return f"It is listed in {_DENIED}."
    if (allowed := _rules(scene, _ALLOWED)) is None:
        return None
    # Once any rule names a command, a name admits no local server; and likewise for URLs.
    exact = [rule for rule in allowed if ("serverCommand" if "command" in entry.data else "serverUrl") in rule]
    return None if any(_covers(rule, entry) for rule in exact or allowed) else f"It is not listed in {_ALLOWED}."


class ClaudeCodeServers(Servers):
    """Local beats project beats user. Its switch is for one project; a list in settings blocks a name in all."""

    is_strict_json = True
    # A client's secret goes with its credentials, under a name that only the program can work out.
    oauth_keys: ClassVar = {
        "client_id": Key(("oauth", "clientId")),
        "callback_port": Key.port("oauth", "callbackPort"),
        "scopes": Key(("oauth", "scopes")),
    }

    def places(self, scene: ServerFiles) -> list[Place]:
        home, state = scene.home, paths.state_file(scene.home)
        return [
            Place("local", state, (*_this_project(home), "mcpServers"), preferred=True),
            *(
                Place(
                    "project" if home.has_project and folder.is_relative_to(home.project_root) else "parent folder",
                    folder / ".mcp.json",
                    preferred=folder == home.project_root,
                )
                for folder in home.ancestors()
            ),
            Place("user", state, preferred=True),
        ]

    def write(self, server: Server) -> dict[str, Any]:
        return {"type": server.transport} | super().write(server)

    def fault(self, entry: ServerEntry) -> str | None:
        is_untyped = "url" in entry.data and "command" not in entry.data and "type" not in entry.data
        return 'A remote server needs a type, "http" or "sse".' if is_untyped else super().fault(entry)

    def off(self, scene: ServerFiles, entry: ServerEntry) -> str | None:
        if reason := _blocked(scene, entry):
            return reason
        state = scene.files.data(paths.state_file(scene.home))
        if _full_name(entry) in strings(lookup(state, (*_this_project(scene.home), "disabledMcpServers"))):
            return "It is switched off in this project."
        is_declined = entry.name in strings(scene.setting("disabledMcpjsonServers"))
        from_file = entry.place.scope in {"project", "parent folder"} and not entry.place.plugin
        return "It is listed in disabledMcpjsonServers." if is_declined and from_file else None

    def actions(self, scene: ServerFiles, entry: ServerEntry) -> set[str]:  # noqa: ARG002
        is_everywhere = entry.place.scope == "user" and not entry.place.plugin and model_name(entry.name) == entry.name
        return {"switch here", "tools"} | ({"switch"} if is_everywhere else set())

    def switch(self, scene: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        scene.set_member(scene.settings_file("user"), (_DENIED,), {"serverName": entry.name}, present=not on)

    def switch_here(self, scene: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        path = (*_this_project(scene.home), "disabledMcpServers")
        scene.set_member(paths.state_file(scene.home), path, _full_name(entry), present=not on)
        if on:
            scene.remove_from_settings(("disabledMcpjsonServers",), entry.name)

    def tools(self, scene: ServerFiles, entry: ServerEntry) -> tuple[list[str] | None, list[str]]:
        prefix = _tool_prefix(entry)
        return None, [rule.removeprefix(prefix) for rule in strings(scene.setting(*_DENY)) if rule.startswith(prefix)]

    def switch_tool(self, scene: ServerFiles, entry: ServerEntry, tool: str, *, on: bool) -> None:
        rule = _tool_prefix(entry) + model_name(tool)
        if on:
            scene.remove_from_settings(_DENY, rule)
        else:
            file = scene.settings_file("local" if entry.place.scope in {"project", "local"} else "user")
            scene.set_member(file, _DENY, rule, present=True)

    def up_front(self, scene: ServerFiles, entry: ServerEntry) -> bool | None:
        return {"": False, "true": False, "false": True}.get(self.variables(scene, entry).get("ENABLE_TOOL_SEARCH", ""))

    def variables(self, scene: ServerFiles, entry: ServerEntry) -> Mapping[str, str]:  # noqa: ARG002
        return {**scene.home.environ, **string_map(scene.setting("env"))}

    def project_variables(self, scene: ServerFiles) -> set[str]:
        files = (layer.file for layer in scene.layers if layer.scope in {"project", "local"} and not layer.skipped)
        return {name for file in files if file for name in keys_at(scene.files.data(file), ("env",))}

    def store_secret(self, scene: ServerFiles, name: str, value: str) -> Path:
        scene.put(file := scene.settings_file("user"), ("env", name), value)
        return file


FACET = ClaudeCodeServers()
