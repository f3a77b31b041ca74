"""How the Agents app writes a project's file: only what differs from the default, within limits."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import UNSET

from workbench.errors import FileError
from workbench.files.keys import keys_at, lookup, same
from workbench.files.workspace import Workspace

__all__ = ["DEFAULTS", "held_to_limits", "tidy"]

DEFAULTS: dict[str, dict[str, Any]] = {
    "helperLimits": {"running": 3, "notArchived": 5, "queued": 5, "agentsMayArchive": True},
    "diskSpace": {"lowGB": 20, "lowPercent": 5, "criticalGB": 2},
}
_CEILINGS = {"running": 10, "notArchived": 20, "queued": 20}


def held_to_limits(written: dict[str, Any]) -> dict[str, Any]:
    """The helper limits as the app reads them."""
    limits = written | _in_range(written)
    whole = DEFAULTS["helperLimits"] | limits
    if type(whole["running"]) is type(whole["notArchived"]) is int and whole["running"] > whole["notArchived"]:
        limits["running"] = whole["notArchived"]
    return limits


def _in_range(limits: Any) -> dict[str, int]:
    numbers = (name for name in _CEILINGS if type(lookup(limits, (name,))) is int)
    return {name: min(max(limits[name], 1), _CEILINGS[name]) for name in numbers}


def tidy(file: Path, files: Workspace) -> None:
    """Stage what the app does after the edit of one key: hold the limits in range, and drop the defaults."""
    limits = _edited_blocks(file, files).get("helperLimits")
    notes = []
    for name, held in _in_range(limits).items():
        if held != lookup(limits, (name,)):
            files.set_value(file, ("helperLimits", name), held, private=False)
            notes.append(f"helperLimits.{name} goes from 1 to {_CEILINGS[name]}, so it is held to {held}.")
    _drop_defaults(file, files)
    # One limit bounds another, and a change may raise them in either order.
    files.defer(lambda: [*notes, *_bound_running(file, files)])


def _bound_running(file: Path, files: Workspace) -> Iterator[str]:
    limits = _edited_blocks(file, files).get("helperLimits")
    if isinstance(limits, dict) and (held := held_to_limits(limits)).get("running") != limits.get("running"):
        if "running" in limits:
            files.set_value(file, ("helperLimits", "running"), held["running"], private=False)
            _drop_defaults(file, files)
        yield f"helperLimits.running cannot be above helperLimits.notArchived, so it is held to {held['running']}."


def _edited_blocks(file: Path, files: Workspace) -> dict[str, Any]:
    before, after = files.original().data(file), files.data(file)
    return {name: after[name] for name in DEFAULTS if name in after and not same(before.get(name), after[name])}


def _drop_defaults(file: Path, files: Workspace) -> None:
    for block, values in _edited_blocks(file, files).items():
        for name in keys_at(values, ()):
            # Releases that use folder.json differ on this default, so there it has to be said.
            is_certain = (file.name, name) != ("folder.json", "lowPercent")
            if is_certain and same(values[name], DEFAULTS[block].get(name, UNSET)):
                files.set_value(file, (block, name), UNSET, private=False)
        if files.data(file)[block] == {}:
            files.set_value(file, (block,), UNSET, private=False)
    before, after = files.original().document(file), files.document(file)
    with suppress(FileError):
        if after is None or after == before:
            return
        if not after.data:
            files.set_text(file, None, private=False)
        elif before is None or before.text == _in_apps_layout(before.data):
            files.set_text(file, _in_apps_layout(after.data), private=False)


def _in_apps_layout(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2, separators=(",", " : "), sort_keys=True) + "\n"
