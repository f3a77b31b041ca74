"""The Agents app's MCP servers, which it hands to the agents that it launches."""

import re
from collections.abc import Mapping
from pathlib import Path

from workbench.agents.facets.mcp import Servers
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.errors import FileError
from workbench.files.disk import exists, is_dir
from workbench.files.dotenv import with_env_value
from workbench.home import Home

__all__ = ["FACET"]

_REMOTE_TYPES = ("http", "streamable-http", "streamableHttp", "sse")


def _secrets_file(home: Home) -> Path:
    later = home.path / ".agents-secrets"
    return (later if is_dir(later) else home.path / ".agents") / "secrets.env"


def _sealed_file(home: Home) -> Path:
    return home.path / ".agents-secrets/sealed.json"


class AgentsAppServers(Servers):
    """The Agents app fills references from its secrets file, not from the environment."""

    syntax = re.compile(r"\$\{([A-Za-z_]\w*)\}")
    has_fallbacks = False
    when_unset = "left out"
    is_strict_json = one_fault_voids_file = True
    shared_key = "hosted"

    def places(self, server_files: ServerFiles) -> list[Place]:
        home = server_files.home
        folders = {**({"project": home.project_root} if home.has_project else {}), "user": home.path}
        return [Place(scope, folder / ".agents/mcp.json", preferred=True) for scope, folder in folders.items()]

    def fault(self, entry: ServerEntry) -> str | None:
        data = entry.data
        if entry.name == "agents":
            return "The name agents is reserved."
        if "command" not in data and data.get("type", "http") not in _REMOTE_TYPES:
            return f"Its type must be one of {', '.join(_REMOTE_TYPES)}."
        for key, kind in (("args", list), ("env", dict), ("headers", dict)):
            value = data.get(key, kind())
            items = value.values() if isinstance(value, dict) else value
            if not isinstance(value, kind) or not all(isinstance(item, str) for item in items):
                return f"Its {key} must hold only strings."
        return super().fault(entry)

    def variables(self, server_files: ServerFiles, entry: ServerEntry) -> Mapping[str, str] | None:  # noqa: ARG002
        if exists(_sealed_file(server_files.home)):
            return None
        text = server_files.values_text(_secrets_file(server_files.home))
        return dict(reversed(re.findall(r"(?m)^([A-Za-z_]\w*)=([^\r\n]*)", text)))

    def store_secret(self, server_files: ServerFiles, name: str, value: str) -> Path:
        if exists(_sealed_file(server_files.home)):
            raise FileError(_sealed_file(server_files.home), "is sealed. Set the secret in the app")
        file = _secrets_file(server_files.home)
        server_files.files.set_text(file, with_env_value(server_files.text(file), name, value))
        return file


FACET = AgentsAppServers()
