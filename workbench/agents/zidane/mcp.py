"""Zidane's MCP servers, in any of four shapes of file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import UNSET

from workbench.agents.facets.mcp import Server, Servers, strings
from workbench.agents.facets.mcp_places import Place, ServerEntry, ServerFiles
from workbench.errors import FileError

__all__ = ["FACET"]

_NAMES = ("mcps.json", "mcp.json")
_ADDRESSES = ("command", "url", "httpUrl", "sseUrl")
_BORROWED = "Zidane only imports it from another tool"


def _is_one_entry(root: dict[str, Any]) -> bool:
    return any(isinstance(root.get(key), str) for key in _ADDRESSES)


def _place_of_map(place: Place, root: dict[str, Any]) -> Place:
    return replace(place, path=("mcpServers",) if "mcpServers" in root else ())


def _state_file(server_files: ServerFiles) -> Path:
    return next(layer.file for layer in reversed(server_files.layers) if layer.root and layer.file)


def _borrowed(server_files: ServerFiles) -> Iterator[Place]:
    home, root = server_files.home, server_files.home.project_root
    if server_files.setting("importForeignConfigs") is True:
        yield Place("project", root / ".mcp.json")
        yield Place("local", home.path / ".claude.json", ("projects", root.as_posix(), "mcpServers"))
        yield from (Place("project", root / ".pi" / name, ()) for name in _NAMES)
        yield Place("user", home.path / ".claude.json")
        yield Place("user", home.path / ".codex/config.toml", ("mcp_servers",))
        yield from (Place("user", home.path / ".pi/agent" / name, ()) for name in _NAMES)
    if server_files.setting("importRulerConfigs") is not False:
        for scope, folder in (("project", root / ".ruler"), ("user", home.path / ".config/ruler")):
            yield Place(scope, folder / "ruler.toml", ("mcp_servers",))
            yield Place(scope, folder / "mcp.json")


class ZidaneServers(Servers):
    """Zidane takes the first definition of a server's name."""

    has_cwd = is_strict_json = True
    address_keys = ("transport", "type", "url", "httpUrl", "sseUrl")
    other_keys = ("name", "command", "args", "env", "headers")
    enabled_key = "enabled"
    shared_key = "shared"
    tool_keys = ("enabledTools", "disabledTools")

    def places(self, server_files: ServerFiles) -> list[Place]:
        # New entries go under .agents: creating ~/.zidane would hide the XDG folders.
        own = (
            Place(scope, base / folder / name, (), preferred=(folder, name) == (".agents", _NAMES[0]))
            for scope, base in (("project", server_files.home.project_root), ("user", server_files.home.path))
            for folder in (".agents", ".zidane")
            for name in _NAMES
        )
        places = [*own, *(replace(place, locked=_BORROWED) for place in _borrowed(server_files))]
        return [place for place in places if server_files.home.has_project or place.scope == "user"]

    def entries(self, place: Place, root: Any) -> Iterator[ServerEntry]:
        if place.path or place.inline is not None:
            yield from super().entries(place, root)
        elif isinstance(root, list):
            named = ((index, data) for index, data in enumerate(root) if isinstance(data, dict))
            yield from (ServerEntry(place, str(data.get("name") or ""), (index,), data) for index, data in named)
        elif _is_one_entry(root):
            yield ServerEntry(place, str(root.get("name") or ""), (), root)
        else:
            yield from super().entries(_place_of_map(place, root), root)

    def add(self, server_files: ServerFiles, file: Path, place: Place, entries: dict[str, dict[str, Any]]) -> None:
        if not server_files.text(file).strip():
            server_files.files.set_text(file, "[]\n", private=place.scope == "user")
        root = server_files.root(file)
        if isinstance(root, list):
            server_files.put(file, (), [*root, *({"name": name} | data for name, data in entries.items())])
        elif _is_one_entry(root):
            raise FileError(file, "holds one bare entry. Put it in a list, in square brackets, first")
        else:
            super().add(server_files, file, _place_of_map(place, root), entries)
        for name in entries:
            self._list_as_on(server_files, name)

    def read(self, data: dict[str, Any]) -> Server:
        kind = data.get("transport") or data.get("type") or ("sse" if "sseUrl" in data else "")
        return super().read(data | {"type": kind, "url": data.get("httpUrl") or data.get("sseUrl") or data.get("url")})

    def write(self, server: Server) -> dict[str, Any]:
        transport = "streamable-http" if server.transport == "http" else server.transport
        return {"transport": transport} | {key: value for key, value in super().write(server).items() if key != "type"}

    def fault(self, entry: ServerEntry) -> str | None:
        return super().fault(entry) if entry.name else "It has no name."

    def yields(self, entry: ServerEntry) -> bool:
        return entry.data.get("enabled") is False

    def off(self, server_files: ServerFiles, entry: ServerEntry) -> str | None:
        listed = server_files.setting("enabledMcps")
        if isinstance(listed, list) and entry.name not in listed:
            return "It is not listed in enabledMcps."
        is_rulers_command = entry.place.locked == _BORROWED and "command" in entry.data
        if is_rulers_command and server_files.setting("importForeignConfigs") is not True:
            return "Ruler's local servers also need importForeignConfigs."
        return super().off(server_files, entry)

    def switch(self, server_files: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        super().switch(server_files, entry, on=on)
        if on:
            self._list_as_on(server_files, entry.name)

    def tools(self, server_files: ServerFiles, entry: ServerEntry) -> tuple[list[str] | None, list[str]]:
        only, off = super().tools(server_files, entry)
        return only, [*dict.fromkeys([*off, *strings(server_files.setting("disabledMcpTools", entry.name))])]

    def switch_tool(self, server_files: ServerFiles, entry: ServerEntry, tool: str, *, on: bool) -> None:
        super().switch_tool(server_files, entry, tool, on=on)
        if on:
            path = ("settings", "disabledMcpTools", entry.name)
            server_files.set_member(_state_file(server_files), path, tool, present=False)

    def is_shared(self, server_files: ServerFiles, entry: ServerEntry) -> bool | None:
        # That setting beats the entry's flag, and its shape is not published.
        is_overruled = entry.name in str(server_files.setting("mcpSharing") or "")
        return None if is_overruled else super().is_shared(server_files, entry)

    def up_front(self, server_files: ServerFiles, entry: ServerEntry) -> bool | None:  # noqa: ARG002
        return {"eager": True, "lazy": False}.get(str(entry.data.get("disclosure")))

    @staticmethod
    def _list_as_on(server_files: ServerFiles, name: str) -> None:
        if server_files.setting("enabledMcps") is not UNSET:
            server_files.set_member(_state_file(server_files), ("settings", "enabledMcps"), name, present=True)


FACET = ZidaneServers()
