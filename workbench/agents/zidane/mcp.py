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


def _state(scene: ServerFiles) -> Path:
    return next(layer.file for layer in reversed(scene.layers) if layer.root and layer.file)


def _borrowed(scene: ServerFiles) -> Iterator[Place]:
    home, root = scene.home, scene.home.project_root
    foreign = scene.setting("importForeignConfigs") is True
    if foreign:
        yield Place("project", root / ".mcp.json")
        yield Place("local", home.path / ".claude.json", ("projects", root.as_posix(), "mcpServers"))
        yield from (Place("project", root / ".pi" / name, ()) for name in _NAMES)
        yield Place("user", home.path / ".claude.json")
        yield Place("user", home.path / ".codex/config.toml", ("mcp_servers",))
        yield from (Place("user", home.path / ".pi/agent" / name, ()) for name in _NAMES)
    if scene.setting("importRulerConfigs") is not False:
        for scope, folder in (("project", root / ".ruler"), ("user", home.path / ".config/ruler")):
            yield Place(scope, folder / "ruler.toml", ("mcp_servers",))
            yield Place(scope, folder / "mcp.json")


class ZidaneServers(Servers):
    """The first definition of a name wins."""

    has_cwd = is_strict_json = True
    address_keys = ("transport", "type", "url", "httpUrl", "sseUrl")
    other_keys = ("name", "command", "args", "env", "headers")
    enabled_key = "enabled"
    shared_key = "shared"
    tool_keys = ("enabledTools", "disabledTools")

    def places(self, scene: ServerFiles) -> list[Place]:
        # New entries go under .agents: creating ~/.zidane would hide the XDG folders.
        own = (
            Place(scope, base / folder / name, (), preferred=(folder, name) == (".agents", _NAMES[0]))
            for scope, base in (("project", scene.home.project_root), ("user", scene.home.path))
            for folder in (".agents", ".zidane")
            for name in _NAMES
        )
        places = [*own, *(replace(place, locked=_BORROWED) for place in _borrowed(scene))]
        return [place for place in places if scene.home.has_project or place.scope == "user"]

    def entries(self, place: Place, root: Any) -> Iterator[ServerEntry]:
        if place.path or place.inline is not None:
            yield from super().entries(place, root)
        elif isinstance(root, list):
            named = ((index, data) for index, data in enumerate(root) if isinstance(data, dict))
            yield from (ServerEntry(place, str(data.get("name") or ""), (index,), data) for index, data in named)
        elif _is_one_entry(root):
            yield ServerEntry(place, str(root.get("name") or ""), (), root)
        else:
            yield from super().entries(replace(place, path=("mcpServers",) if "mcpServers" in root else ()), root)

    def add(self, scene: ServerFiles, file: Path, place: Place, entries: dict[str, dict[str, Any]]) -> None:
        if not scene.text(file).strip():
            scene.files.set_text(file, "[]\n", private=place.scope == "user")
        root = scene.root(file)
        if isinstance(root, list):
            scene.put(file, (), [*root, *({"name": name} | data for name, data in entries.items())])
        elif _is_one_entry(root):
            raise FileError(file, "holds one bare entry. Put it in a list, in square brackets, first")
        else:
            super().add(scene, file, replace(place, path=("mcpServers",) if "mcpServers" in root else ()), entries)
        for name in entries:
            self._list_as_on(scene, name)

    def read(self, data: dict[str, Any]) -> Server:
        kind = data.get("transport") or data.get("type") or ("sse" if "sseUrl" in data else "")
        return super().read(data | {"type": kind, "url": data.get("httpUrl") or data.get("sseUrl") or data.get("url")})

    def write(self, server: Server) -> dict[str, Any]:
        transport = "streamable-http" if server.transport == "http" else server.transport
        return {"transport": transport} | {key: each for key, each in super().write(server).items() if key != "type"}

    def fault(self, entry: ServerEntry) -> str | None:
        return super().fault(entry) if entry.name else "It has no name."

    def yields(self, entry: ServerEntry) -> bool:
        return entry.data.get("enabled") is False

    def off(self, scene: ServerFiles, entry: ServerEntry) -> str | None:
        listed = scene.setting("enabledMcps")
        if isinstance(listed, list) and entry.name not in listed:
            return "It is not listed in enabledMcps."
        is_rulers_command = entry.place.locked == _BORROWED and "command" in entry.data
        if is_rulers_command and scene.setting("importForeignConfigs") is not True:
            return "Ruler's local servers also need importForeignConfigs."
        return super().off(scene, entry)

    def switch(self, scene: ServerFiles, entry: ServerEntry, *, on: bool) -> None:
        super().switch(scene, entry, on=on)
        if on:
            self._list_as_on(scene, entry.name)

    def tools(self, scene: ServerFiles, entry: ServerEntry) -> tuple[list[str] | None, list[str]]:
        only, off = super().tools(scene, entry)
        return only, [*dict.fromkeys([*off, *strings(scene.setting("disabledMcpTools", entry.name))])]

    def switch_tool(self, scene: ServerFiles, entry: ServerEntry, tool: str, *, on: bool) -> None:
        super().switch_tool(scene, entry, tool, on=on)
        if on:
            scene.set_member(_state(scene), ("settings", "disabledMcpTools", entry.name), tool, present=False)

    def is_shared(self, scene: ServerFiles, entry: ServerEntry) -> bool | None:
        # That setting beats the entry's flag, and its shape is not published.
        is_overruled = entry.name in str(scene.setting("mcpSharing") or "")
        return None if is_overruled else super().is_shared(scene, entry)

    def up_front(self, scene: ServerFiles, entry: ServerEntry) -> bool | None:  # noqa: ARG002
        return {"eager": True, "lazy": False}.get(str(entry.data.get("disclosure")))

    @staticmethod
    def _list_as_on(scene: ServerFiles, name: str) -> None:
        if scene.setting("enabledMcps") is not UNSET:
            scene.set_member(_state(scene), ("settings", "enabledMcps"), name, present=True)


FACET = ZidaneServers()
