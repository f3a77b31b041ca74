"""Find the plugins in a folder, a git repository or an npm package, and see whether each would load."""

import json
import posixpath
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from workbench.agents.facets.plugin_marketplace import MANIFEST, MARKETPLACE, Listed, listed_in
from workbench.agents.facets.plugins import Format, Plugin
from workbench.context.fetching import fetch, safe_name
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask
from workbench.files.swaps import Folder, Swap
from workbench.home import Home
from workbench.plugins import npm
from workbench.plugins.describing import brings
from workbench.plugins.records import Offer

__all__ = ["Candidate", "Tree", "candidates", "folder_name", "open_source", "try_out"]

MAX_CANDIDATES = 500


@dataclass(frozen=True)
class Tree:
    """A source's files. `address` finds it again from any folder, and `start` is where the user pointed."""

    address: str
    revision: str | None
    start: str
    names: list[str]
    folder: Callable[[str], Folder]
    package: str | None = None
    notes: Callable[[str], list[str]] = lambda _: []
    """What a copy of a folder lacks."""


@dataclass(frozen=True)
class Candidate:
    """A plugin in a source, as its agent would read it."""

    path: str
    plugin: Plugin
    offer: Offer
    listed: Listed | None = None

    def files(self, tree: Tree) -> Folder:
        return _files(tree, self.path, self.listed)


def open_source(source: str, home: Home, revision: str | None = None) -> Tree:
    source = source.strip()
    if not source.startswith(npm.PREFIX):
        fetched = fetch(source, home, revision=revision)
        origin = fetched.origin
        # With the prefix, no folder that happens to be called owner/repo can stand in for it later.
        prefix = "github:" if origin.github and ":" not in source.partition("#")[0] else ""
        address, start = origin.location if origin.kind == "folder" else prefix + source, origin.subfolder
        folders = lru_cache(maxsize=1)(fetched.folder)
        return Tree(address, fetched.revision, start, fetched.names(start), folders, notes=fetched.notes)
    package = npm.fetch_package(source.removeprefix(npm.PREFIX), home, revision)

    def folder(path: str) -> Folder:
        prefix, files = f"{path}/" if path else "", package.files.files
        return Folder({name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)})

    return Tree(source, package.version, "", [*package.files.files], folder, f"{package.name}@{package.version}")


def folder_name(name: str) -> str:
    """Give the name of a plugin's folder, of which a package's scope becomes part."""
    return safe_name(name.removeprefix("@").replace("/", "-") if name.startswith("@") else name)


def try_out(layout: Format, name: str, files: Folder) -> tuple[Plugin, dict[str, list[str]]]:
    """Read files as if they were installed under that name, in a scratch folder. Also gives what they bring."""
    with tempfile.TemporaryDirectory(prefix="workbench-plugin-") as scratch:
        place = Path(scratch) / name
        Swap(place, files, {}).carry_out()
        plugin = layout.read(place, "user")
        commands = json.loads(json.dumps(plugin.servers).replace(json.dumps(str(place))[1:-1], "."))
        return replace(plugin, servers=commands), brings(plugin)


def candidates(tree: Tree, layouts: tuple[Format, ...]) -> Iterator[Candidate]:
    """Find a marketplace's plugins, then the rest, outermost first. What lies inside a working one is part of it."""
    for layout in layouts:
        listed = [*_from_marketplace(tree, layout)] if MANIFEST in layout.markers else []
        yield from listed
        taken = {found.path for found in listed if found.listed}
        working = [found.path for found in listed if found.path and not found.offer.problem]
        for path in _marked(tree, layout):
            if path not in taken and not any(not outer or path.startswith(f"{outer}/") for outer in working):
                found = _examine(tree, layout, path)
                working += [] if found.offer.problem else [path]
                yield found


def _from_marketplace(tree: Tree, layout: Format) -> Iterator[Candidate]:
    file = posixpath.join(tree.start, MARKETPLACE)
    folder, name = posixpath.split(file)
    try:
        entries = listed_in(tree.folder(folder).files[name].content) if file in tree.names else []
    except WorkbenchError as error:
        yield _candidate(folder, Plugin(name, "user", None, broken=f"{error}.", kind=layout.kind), {})
        return
    _check_count(tree, layout, len([listed for listed in entries if listed.path is not None]))
    for listed in entries:
        if listed.path is None:
            problem = f"The marketplace only points to it. Install it from {listed.elsewhere}."
            yield _candidate("", Plugin(listed.name, "user", None, broken=problem, kind=layout.kind), {})
        else:
            yield _examine(tree, layout, posixpath.join(tree.start, listed.path).rstrip("/"), listed)


def _check_count(tree: Tree, layout: Format, count: int) -> None:
    if count > MAX_CANDIDATES:
        raise FileError(mask(tree.address), f"holds more than {MAX_CANDIDATES} {layout.kind}s. Name a folder in it")


def _marked(tree: Tree, layout: Format) -> list[str]:
    paths = set()
    for name in tree.names:
        markers = (marker for marker in layout.markers if f"/{name}".endswith(f"/{marker}"))
        if marker := max(markers, key=len, default=None):
            path = name.removesuffix(marker).rstrip("/")
            if "node_modules" not in path.split("/") and not posixpath.basename(path).startswith("."):
                paths.add(path)
    _check_count(tree, layout, len(paths))
    return sorted(paths)


def _own_name(tree: Tree, path: str, files: Folder) -> str:
    """Name a plugin for the formats that go by its folder's name. A source's top takes its package's name."""
    if not path and "package.json" in files.files:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            return str(json.loads(files.files["package.json"].content)["name"]).rpartition("/")[2]
    top = tree.package.rpartition("@")[0] if tree.package else tree.address.partition("#")[0].removesuffix(".git")
    return Path(path or top).name


def _files(tree: Tree, path: str, listed: Listed | None) -> Folder:
    return listed.standalone(tree.folder(path)) if listed else tree.folder(path)


def _examine(tree: Tree, layout: Format, path: str, listed: Listed | None = None) -> Candidate:
    try:
        files = _files(tree, path, listed)
        plugin, brought = try_out(layout, folder_name(listed.name if listed else _own_name(tree, path, files)), files)
        folder_name(plugin.name)
    except WorkbenchError as error:
        name = listed.name if listed else Path(path or tree.address).name
        plugin, brought = Plugin(name, "user", None, broken=str(error), kind=layout.kind), {}
    return _candidate(path, plugin, brought, listed)


def _candidate(path: str, plugin: Plugin, brought: dict[str, list[str]], listed: Listed | None = None) -> Candidate:
    facts = mask([plugin.version, plugin.description, brought, plugin.broken or plugin.held])
    return Candidate(path, plugin, Offer(plugin.name, plugin.kind, path, *facts), listed)
