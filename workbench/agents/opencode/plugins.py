"""OpenCode's plugins: scripts in its config folders, and the entries of its `plugin` list.

It has no switch. A script that is off is renamed, and an entry that is off waits in a file of ours.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from msgspec import UNSET, Struct

from workbench.agents.facets.plugin_files import as_json, decode, inside
from workbench.agents.facets.plugins import Arrival, Format, Plugin, Plugins
from workbench.agents.opencode.adapter import AGENT, config_folder
from workbench.errors import FileError, WorkbenchError
from workbench.files import disk, fence
from workbench.files.disk import exists, files_in, is_file
from workbench.files.keys import items_at
from workbench.files.masking import holds_secret
from workbench.files.store import JsonStore
from workbench.files.swaps import Link
from workbench.files.workspace import Workspace
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.core.staging import Staging

__all__ = ["FACET"]

_OFF = ".off"
_SCRIPTS = (".js", ".ts")
_LIST = ("plugin",)
_SHELF = "plugin-packages"


class _Package(Struct):
    name: str = ""
    version: str = ""
    description: str = ""
    main: str | None = None
    exports: Any = None


def _parse(plugin: Plugin, folder: Path) -> Plugin:
    file = folder / "package.json"
    package = decode(file, _Package) if exists(file) else _Package()
    entries = [package.main, f"{package.main}.js"] if package.main else ["index.ts", "index.js", "index.mjs"]
    entry = next((name for name in entries if is_file(inside(folder, name))), None)
    if entry is None and (package.main or not package.exports):
        raise WorkbenchError(f"Its entry, {package.main or 'index.js'}, is missing. It may have to be built first")
    return replace(
        plugin,
        name=package.name or plugin.name,
        version=package.version,
        description=package.description,
        others={"script": [entry or "exports"]},
    )


def _template(name: str) -> dict[str, str]:
    return {
        "package.json": as_json({"name": name, "version": "0.1.0", "type": "module", "main": "index.js"}),
        "index.js": "// Return hook functions by event name.\nexport const plugin = async () => ({});\n",
    }


_FORMAT = Format("plugin", ("package.json",), _parse, _template)


def _parked(home: Home) -> JsonStore[dict[str, Any]]:
    return JsonStore(home.data / "opencode-plugins-off.json", "off", dict[str, Any])


def _read_entry(entry: Any, file: Path, scope: str) -> Plugin:
    spec = str(entry[0] if isinstance(entry, list) and entry else entry)
    if not re.match(r"file://|[./]|\w:[\\/]", spec):
        name, at, version = spec[1:].partition("@")
        name = spec[:1] + name
        others = {"script": [spec]}
        return Plugin(name, scope, None, version=at and version, others=others, place=file, origin=f"npm:{name}")
    target = unquote(re.sub(r"^file://(/(?=\w:))?", "", spec)) if spec.startswith("file:") else spec
    path = Path(os.path.normpath(file.parent / target))
    if fence.refuses(path, file) or is_file(path):
        return Plugin(path.stem, scope, None, others={"script": [str(path)]}, place=file)
    return _FORMAT.read(path, scope, place=file)


def _scripts(folder: Path, scope: str) -> Iterator[Plugin]:
    for file in (*files_in(folder, "plugin/*"), *files_in(folder, "plugins/*")):
        script = Path(file.name.removesuffix(_OFF))
        if script.suffix in _SCRIPTS:
            broken = None if is_file(file) else f"{file} does not lead to a file."
            is_on, others = file.suffix != _OFF, {"script": [script.name]}
            managed = "It is a script of your own."
            yield Plugin(script.stem, scope, None, is_on, broken, others=others, place=file, managed=managed)


def _is_script(file: Path) -> bool:
    return file.suffix in {*_SCRIPTS, _OFF}


def _entries_by_state(staging: "Staging", file: Path) -> dict[bool, list[Any]]:
    """Give a settings file's entries that are on under True, and those that are off under False."""
    parked = _parked(staging.home).staged(staging.files)
    return {True: items_at(staging.files.data(file), _LIST), False: items_at(parked, (str(file),))}


def _stage_entries(staging: "Staging", file: Path, lists: dict[bool, list[Any]]) -> None:
    before = _entries_by_state(staging, file)
    if lists[True] != before[True]:
        staging.files.set_value(file, _LIST, lists[True] or UNSET, private=not staging.home.in_project(file))
    if lists[False] != before[False]:
        if holds_secret([entry for entry in lists[False] if entry not in before[False]], certain=True):
            raise FileError(file, "gives it a secret, which would have to wait in our folder. Remove it instead")
        _parked(staging.home).stage(staging.files, str(file), lists[False] or None)


def _names_plugin(entry: Any, plugin: Plugin, file: Path) -> bool:
    found = _read_entry(entry, file, plugin.scope)
    return (found.name, found.folder) == (plugin.name, plugin.folder)


class OpenCodePlugins(Plugins):
    """Lists an npm package at its version, for OpenCode to fetch with its dependencies, and copies any other."""

    formats = (_FORMAT,)

    def shelves(self, home: Home, kind: str) -> dict[str, Path]:  # noqa: ARG002
        project = {"project": home.project_root / ".opencode" / _SHELF} if home.has_project else {}
        return {"user": config_folder(home) / _SHELF} | project

    def installed(self, home: Home, settings: dict[str, Any]) -> list[Plugin]:
        files = Workspace()
        parked = files.data(_parked(home).file)
        found, folders = [], set()
        for file, layer in {layer.file: layer for layer in AGENT.layers(home, files) if layer.file}.items():
            for entry in items_at(files.data(file), _LIST):
                unread = None if entry in items_at(settings, _LIST) else f"The list in {file} is not in effect."
                found.append(_read_entry(entry, file, layer.scope).hold(layer.skipped or unread))
            off = (_read_entry(entry, file, layer.scope) for entry in items_at(parked, ("off", str(file))))
            found += [replace(plugin, enabled=False) for plugin in off]
            own = (config_folder(home), home.variable_path("OPENCODE_CONFIG_DIR"))
            if (file.parent in own or file.parent.name == ".opencode") and file.parent not in folders:
                folders.add(file.parent)
                found += [plugin.hold(layer.skipped) for plugin in _scripts(file.parent, layer.scope)]
        return found

    def switch(self, staging: "Staging", plugin: Plugin, scope: str, *, on: bool) -> None:
        file = plugin.place
        if file is None or scope != plugin.scope:
            raise WorkbenchError(f"OpenCode's plugins can be switched only where they are: the {plugin.scope} scope.")
        if not _is_script(file):
            lists = _entries_by_state(staging, file)
            moved = [entry for entry in lists[not on] if _names_plugin(entry, plugin, file)]
            staying = [entry for entry in lists[not on] if entry not in moved]
            _stage_entries(staging, file, {on: lists[on] + moved, not on: staying})
        elif on != plugin.enabled:
            renamed = file.with_suffix("") if on else file.with_name(file.name + _OFF)
            if os.path.lexists(renamed):
                raise FileError(renamed, "is in the way")
            if file.is_symlink():
                staging.put(renamed, Link(str(file.readlink())))
            else:
                staging.files.set_text(renamed, disk.read_text(file), private=not file.stat().st_mode & 0o044)
            staging.put(file, None)

    def install(self, staging: "Staging", arrival: Arrival, place: Path) -> None:
        old, layers = arrival.old, staging.stack(AGENT.id).layers
        mine = [layer for layer in layers if layer.spec.scope == arrival.plugin.scope and layer.spec.file]
        # Of the user's files only the last list counts, so an existing one is extended.
        layer = max(reversed(mine), key=lambda layer: ("plugin" in layer.written, layer.exists, layer.spec.preferred))
        file = (old.place if old else layer.spec.file) or place
        spec = arrival.package or "./" + Path(os.path.relpath(place, file.parent)).as_posix()
        lists = _entries_by_state(staging, file)
        for entries in lists.values():
            for index, entry in enumerate(entries):
                if old and _names_plugin(entry, old, file):
                    entries[index] = [spec, *entry[1:]] if isinstance(entry, list) else spec
        _stage_entries(staging, file, lists if old else lists | {True: [*lists[True], spec]})
        if not arrival.package:
            staging.put(place, arrival.files)
        elif old and old.folder == place:
            staging.put(place, None)

    def remove(self, staging: "Staging", plugin: Plugin) -> None:
        file = plugin.place
        if file is None or _is_script(file):
            super().remove(staging, plugin)
            return
        lists = _entries_by_state(staging, file)
        kept = {on: [entry for entry in lists[on] if not _names_plugin(entry, plugin, file)] for on in lists}
        _stage_entries(staging, file, kept)
        if plugin.folder and plugin.folder.parent in self.shelves(staging.home, plugin.kind).values():
            staging.put(plugin.folder, None)


FACET = OpenCodePlugins()
