"""Codex's MCP servers. It fills in no text; keys of their own name the variables to pass on."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import UNSET

from workbench.agents.codex.paths import codex_home
from workbench.agents.codex.requirements import allows_server, requirements_file
from workbench.agents.facets.mcp import REFERENCE, Key, Server, Servers, reference, string_map
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.errors import FileError
from workbench.files.dotenv import env_values
from workbench.files.keys import items_at, lookup
from workbench.files.masking import holds_secret

__all__ = ["FACET"]

_KEY = "mcp_servers"
_BEARER = "Bearer "
_DEFERS_DEFINITIONS = (UNSET, "gpt-5.5")


def _only_name(text: str) -> str | None:
    return found["name"] if (found := REFERENCE.fullmatch(text)) else None


def _by_variable(server: Server) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """The variables passed on, and the bearer and other headers that come from one."""
    passed = [name for name, text in server.env.items() if _only_name(text) == name]
    bearer = {
        header: name
        for header, text in server.headers.items()
        if header.lower() == "authorization" and text.startswith(_BEARER) and (name := _only_name(text[len(_BEARER) :]))
    }
    return passed, bearer, {header: name for header, text in server.headers.items() if (name := _only_name(text))}


def _without_variables(server: Server) -> Server:
    passed, bearer, headers = _by_variable(server)
    return replace(
        server,
        env={name: text for name, text in server.env.items() if name not in passed},
        headers={name: text for name, text in server.headers.items() if name not in bearer | headers},
    )


class CodexServers(Servers):
    """Reads and writes server tables. Those of one name merge across layers."""

    transports = ("stdio", "http")
    syntax = None
    has_fallbacks = False
    has_cwd = merges = True
    when_unset = "empty"
    address_keys = ("url",)
    other_keys = ("command", "args", "env", "env_vars", "http_headers", "env_http_headers", "bearer_token_env_var")
    enabled_key = "enabled"
    tool_keys = ("enabled_tools", "disabled_tools")
    oauth_keys = {
        "client_id": Key(("oauth", "client_id")),
        "client_secret": Key(("oauth", "client_secret")),
        "callback_port": Key.port("oauth", "callback_port"),
        "scopes": Key(("scopes",), str.split),
    }

    def places(self, server_files: ServerFiles) -> list[Place]:
        return server_files.settings_places(_KEY)

    def read(self, data: dict[str, Any]) -> Server:
        server = super().read(data | {"headers": data.get("http_headers")})
        if server.transport == "stdio":
            passed = items_at(data, ("env_vars",))
            names = (str(variable.get("name") if isinstance(variable, dict) else variable) for variable in passed)
            return replace(server, env={name: reference(name) for name in names} | server.env)
        headers = {header: reference(name) for header, name in string_map(data.get("env_http_headers")).items()}
        if name := data.get("bearer_token_env_var"):
            headers["Authorization"] = _BEARER + reference(name)
        return replace(server, headers=server.headers | headers)

    def fit(self, server: Server) -> tuple[Server, list[str]]:
        return server, [found["name"] for found in _without_variables(server).references()]

    def write(self, server: Server) -> dict[str, Any]:
        passed, bearer, headers = _by_variable(server)
        data = super().write(_without_variables(server))
        data |= {
            "type": None,
            "env_vars": passed,
            "bearer_token_env_var": next(iter(bearer.values()), None),
            "http_headers": data.pop("headers", None),
            "env_http_headers": headers,
        }
        return {key: value for key, value in data.items() if value}

    def is_overlay(self, entry: ServerEntry) -> bool:
        is_switch = entry.data.get("enabled") is False and entry.data.keys() <= {"enabled", "command", "url"}
        return is_switch or not entry.data.keys() & {"command", "url"}

    def off(self, server_files: ServerFiles, entry: ServerEntry) -> str | None:
        file = None if entry.place.plugin else requirements_file(server_files.home)
        if file and not allows_server(server_files.files.data(file), entry.name, entry.data):
            return f"It is not among the servers that {file} allows."
        return super().off(server_files, entry)

    def actions(self, server_files: ServerFiles, entry: ServerEntry) -> set[str]:
        projects = (layer for layer in server_files.layers if layer.scope == "project")
        is_trusted = any(layer.preferred and not layer.skipped for layer in projects)
        can_overlay = is_trusted and entry.place.scope == "user" and not entry.place.plugin
        return super().actions(server_files, entry) | ({"switch here"} if can_overlay else set())

    def switch_here(self, server_files: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        file, path = server_files.settings_file("project"), (_KEY, entry.name)
        overlay = found if isinstance(found := lookup(server_files.root(file), path), dict) else {}
        # Without a command or a URL the table would stop Codex for anyone who lacks this server.
        address = {key: entry.data[key] for key in ("command", "url") if key in entry.data}
        if on:
            rest = {key: value for key, value in overlay.items() if key != "enabled"}
            server_files.put(file, path, UNSET if rest in ({}, address) else rest)
        elif holds_secret(address):
            raise FileError(file, "would have to repeat this server's address, which holds a secret")
        else:
            server_files.put(file, path, overlay | address | {"enabled": False})

    def up_front(self, server_files: ServerFiles, entry: ServerEntry) -> bool | None:  # noqa: ARG002
        return False if server_files.setting("model") in _DEFERS_DEFINITIONS else None

    def variables(self, server_files: ServerFiles, entry: ServerEntry) -> Mapping[str, str]:  # noqa: ARG002
        home = server_files.home
        return {**home.environ, **env_values(server_files.values_text(codex_home(home) / ".env"))}

    def store_secret(self, server_files: ServerFiles, name: str, value: str) -> Path:
        server_files.store_in_env_file(file := codex_home(server_files.home) / ".env", name, value)
        return file


FACET = CodexServers()
