"""The entries of a `marketplace.json`, which may add to a plugin's own manifest or be all the manifest that it has."""

import codecs
import json
import posixpath
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from workbench.errors import FileError, WorkbenchError
from workbench.files.swaps import File, Folder

__all__ = ["MANIFEST", "MARKETPLACE", "Listed", "as_list", "listed_in"]

MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"

_COMPONENTS = ("skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles")
_USUAL = {"commands": ["./commands"], "agents": ["./agents"]}
_FOR_THE_LIST_ONLY = ("source", "strict", "category", "tags")


class _Metadata(Struct, rename="camel"):
    plugin_root: str = ""


class _Marketplace(Struct):
    plugins: list[dict[str, Any]]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


@dataclass(frozen=True)
class Listed:
    """One plugin of a marketplace. `path` is its folder from the top, or None if it is kept somewhere else."""

    name: str
    path: str | None
    entry: dict[str, Any]

    @property
    def only_skills(self) -> list[str] | None:
        """The skills that a plugin at the marketplace's top is held to, if it lists any."""
        listed = [posixpath.normpath(path) for path in as_list(self.entry.get("skills")) if isinstance(path, str)]
        return listed if listed and self.path == "" else None

    @property
    def elsewhere(self) -> str:
        """The source to install it from, if it has no `path`."""
        source = found if isinstance(found := self.entry.get("source"), dict) else {}
        address = f"npm:{source['package']}" if "package" in source else source.get("repo") or source.get("url")
        within = f"{source.get('sha') or source.get('ref', '')}:{source.get('path', '')}".rstrip(":")
        return f"{address or 'its own source'}#{within}".rstrip("#")

    def manifest(self, own: dict[str, Any] | None, usual: dict[str, list[str]] = _USUAL) -> dict[str, Any]:
        """The manifest that counts, given the one in its folder. An entry's paths add to the `usual` ones."""
        declared = {key: value for key in _COMPONENTS if (value := self.entry.get(key))}
        if own is None:
            own = {key: value for key, value in self.entry.items() if key not in {*_FOR_THE_LIST_ONLY, *declared}}
        elif declared and self.entry.get("strict") is False:
            raise WorkbenchError("Its entry in marketplace.json claims to be its only manifest, but it has plugin.json")
        manifest = dict(own)
        for key, value in declared.items():
            earlier = as_list(own.get(key) or (None if isinstance(value, dict) else usual.get(key)))
            manifest[key] = earlier + [part for part in as_list(value) if part not in earlier] if earlier else value
        return manifest

    def standalone(self, folder: Folder) -> Folder:
        """Its files as a plugin that is the same without the marketplace."""
        files = dict(folder.files)
        own = _parsed(MANIFEST, files[MANIFEST].content, dict[str, Any]) if MANIFEST in files else None
        usual = {
            key: [f"./{name}" for name in files if posixpath.dirname(name) == key and name.endswith(".md")]
            for key in _USUAL
        }
        if (manifest := self.manifest(own, usual)) != own:
            files[MANIFEST] = File(json.dumps(manifest, indent=2).encode() + b"\n")
        if (wanted := self.only_skills) and "." not in wanted:
            kept = tuple(f"{path}/" for path in wanted)
            skills = tuple(name.removesuffix("SKILL.md") for name in files if name.endswith("/SKILL.md"))
            files = {name: file for name, file in files.items() if name.startswith(kept) or not name.startswith(skills)}
        return Folder(files)


def listed_in(content: bytes) -> list[Listed]:
    marketplace = _parsed(MARKETPLACE, content, _Marketplace)
    entries = (entry for entry in marketplace.plugins if isinstance(entry.get("name"), str))
    return [Listed(entry["name"], _path(entry.get("source"), marketplace.metadata), entry) for entry in entries]


def _path(source: object, metadata: _Metadata) -> str | None:
    if not isinstance(source, str):
        return None
    path = posixpath.normpath(source if source.startswith(".") else posixpath.join(metadata.plugin_root, source))
    return "" if path == "." else path


def _parsed(name: str, content: bytes, shape: Any) -> Any:
    try:
        return msgspec.json.decode(content.removeprefix(codecs.BOM_UTF8), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FileError(name, f"cannot be read: {error}") from None
