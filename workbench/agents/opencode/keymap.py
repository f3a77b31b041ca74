"""The keybinds in OpenCode's tui.json."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.agents.facets.keymap import KeyEntry, KeyFile, Keymap, listed, load_defaults
from workbench.files.disk import exists
from workbench.home import Home

__all__ = ["FACET"]

_NAMES = ("tui.json", "tui.jsonc")
_CONTEXT = re.compile(r"diff(?!_open)|dialog|prompt\.autocomplete|permission|which_key|plugins")


def _shortcuts(value: Any) -> list[Any]:
    """List a binding's keys: text with commas, a key with modifiers, an object around either, or a list of those."""
    if isinstance(value, list):
        return [keys for binding in value for keys in _shortcuts(binding)]
    if isinstance(value, dict) and "key" in value:
        return _shortcuts(value["key"])
    if isinstance(value, dict) and "name" in value:
        return ["+".join([*(name for name, held in value.items() if held is True), str(value["name"])])]
    if value is False or value == "none":
        return []
    return [keys.strip() for keys in re.split(r"(?<=[^+>]),", value)] if isinstance(value, str) else listed(value)


def _context_and_group(action: str) -> tuple[str, str]:
    context = _CONTEXT.match(action)
    return context[0] if context else "main", re.split(r"[_.]", action)[0]


class OpenCodeKeymap(Keymap):
    """Reads keybinds, in which a value replaces all of an action's keys."""

    about = "Defaults are those of release 1.19.5, with the leader key filled in."
    meta = "alt"
    rejected_quirks = frozenset()

    def files(self, home: Home) -> list[Path]:
        own, *others = (home.xdg("config") / "opencode" / name for name in _NAMES)
        folders = home.folders_down_from(home.project_root) if home.has_project else []
        folders += [*(folder / ".opencode" for folder in folders), home.path / ".opencode"]
        others += filter(None, [home.variable_path("OPENCODE_TUI_CONFIG")])
        others += [folder / name for folder in folders for name in _NAMES]
        return [own, *filter(exists, others)]

    def defaults(self) -> Iterator[KeyEntry]:
        for action, value in load_defaults(__file__).items():
            yield from (KeyEntry(action, keys, *_context_and_group(action)) for keys in _shortcuts(value) or [""])

    def read(self, file: KeyFile) -> Iterator[KeyEntry]:
        keybinds = file.expect(file.data, dict, ()).get("keybinds", {})
        for action, value in file.expect(keybinds, dict, ("keybinds",)).items():
            path, (context, group) = ("keybinds", action), _context_and_group(action)
            for index, keys in enumerate(_shortcuts(value) or [""]):
                yield file.entry(path, action, file.expect(keys, str, path), context, group=group, replaces=not index)

    def expand(self, entries: list[KeyEntry]) -> list[KeyEntry]:
        leader = next(entry.keys for entry in reversed(entries) if entry.action == "leader" and entry.keys)
        filled = (replace(entry, keys=entry.keys.replace("<leader>", f"{leader} ")) for entry in entries)
        # The leader starts its chords, so it must not be compared with them.
        return [replace(entry, context="leader") if entry.action == "leader" else entry for entry in filled]


FACET = OpenCodeKeymap()
