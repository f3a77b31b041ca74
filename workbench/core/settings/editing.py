"""Stage one key's edit in the right file, keeping what others changed in the meantime."""

import json
from difflib import get_close_matches
from typing import Any

from msgspec import UNSET, structs, to_builtins

from workbench.agents.layers import LoadedLayer, Stack
from workbench.core.change import SetValue
from workbench.core.settings.effective import ignored_reason, setting_at
from workbench.core.settings.fields import rows_of
from workbench.core.settings.merging import Clashes, merge_values
from workbench.core.settings.targets import fingerprint, scopes_of, target_layer
from workbench.errors import FileError, WorkbenchError
from workbench.files.keys import MAX_DEPTH, KeyPath, depth_of, format_key, lookup, parse_key
from workbench.files.masking import has_mask, holds_secret, mask_key, unmask
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["notes_on", "stage_value", "unknown_key_message"]

_IN_REPOSITORY = {"project", "local"}


def stage_value(stack: Stack, home: Home, files: Workspace, request: SetValue) -> SetValue:
    """Stage the request. The one returned includes what others changed so far, and notices later changes."""
    path = parse_key(request.key)
    if has_mask(request.key):
        raise WorkbenchError(f"The key {request.key} holds a secret. Edit the file as text.")
    layer = _target(stack, request.scope, path)
    file = layer.spec.file
    if file is None or layer.spec.locked:
        raise FileError(layer.spec.name, f"{mask_key(path)} cannot be changed here: {layer.spec.locked}")
    place = (*layer.spec.root, *path)
    document = files.document(file)
    current = lookup(document.data, place) if document else UNSET
    if current is UNSET and not stack.agent.writes_unknown_keys and stack.schema.at(path) is None:
        raise WorkbenchError(unknown_key_message(stack, path))
    wanted, seen = _as_json(request.value, path), fingerprint(current)
    value = wanted
    if request.seen not in (None, seen):
        # What is on disk comes first, so that an earlier edit of this change is not taken for someone else's.
        on_disk, outside, own = lookup(files.original().data(file), place), Clashes(file, request.prefer), Clashes(file)
        wanted, seen = merge_values(request.seen, wanted, on_disk, path, outside), fingerprint(on_disk)
        outside.refuse_outside()
        value = merge_values(seen, wanted, current, path, own)
        own.refuse_own()
    files.set_value(file, place, unmask(value, current, path), private=layer.spec.scope not in _IN_REPOSITORY)
    stack.agent.tidy(home, layer.spec, files)
    return structs.replace(request, seen=seen, value=wanted, prefer=None)


def _as_json(value: Any, path: KeyPath) -> Any:
    if depth_of(value) > MAX_DEPTH:
        raise WorkbenchError(f"The value for {mask_key(path)} is nested more than {MAX_DEPTH} levels deep.")
    try:
        text = json.dumps(None if value is UNSET else to_builtins(value), allow_nan=False, ensure_ascii=False)
        return value if value is UNSET else json.loads(text.encode())
    except (TypeError, ValueError, RecursionError):
        raise WorkbenchError(f"The value for {mask_key(path)} cannot be written as JSON.") from None


def _target(stack: Stack, scope: str, path: KeyPath) -> LoadedLayer:
    if scope in scopes_of(stack) and (layer := target_layer(stack, scope, path)):
        return layer
    if others := [other for other in scopes_of(stack) if target_layer(stack, other, path)]:
        raise WorkbenchError(
            f"{stack.agent.name} has no {scope} file for {mask_key(path)} here. Use the scope {' or '.join(others)}"
            + (", or name a project." if "project" not in others else ".")
        )
    if stack.schema.at(path) is None:
        raise WorkbenchError(unknown_key_message(stack, path))
    raise WorkbenchError(f"{mask_key(path)} belongs to a project. Name one, and use the project scope.")


def unknown_key_message(stack: Stack, path: KeyPath) -> str:
    keys = [*map(format_key, rows_of(stack.schema))]
    close = get_close_matches(mask_key(path), keys, n=1, cutoff=0.8)
    hint = f" Did you mean {close[0]}?" if close else ""
    return f"{mask_key(path)} is not a known {stack.agent.name} setting.{hint}"


def notes_on(after: Stack, request: SetValue) -> list[str]:
    """What a user should know about an edit that is otherwise fine."""
    path = parse_key(request.key)
    layer = target_layer(after, request.scope, path)
    if layer is None or lookup(layer.written, path) is UNSET:
        return []
    key, setting = mask_key(path), setting_at(after, path, with_entries=False)
    notes = [] if setting.known else [unknown_key_message(after, path)]
    if layer.inactive or layer.withholds(path):
        reason = ignored_reason(after, layer, path).rstrip(".")
        notes.append(f"{key} will have no effect in {layer.spec.name}: {reason}.")
    elif any(origin.file == layer.spec.name for origin in setting.overridden) and setting.file != layer.spec.name:
        winner = f"the {setting.scope} value in {setting.file}" if setting.file else "a stronger file"
        notes.append(f"{key} will have no effect here: {winner} wins.")
    elif layer.spec.caveat:
        notes.append(f"{layer.spec.name}: {layer.spec.caveat}.")
    if request.scope == "project" and holds_secret(request.value, path, certain=True) and not has_mask(request.value):
        notes.append(f"{key} holds a secret, and a project's file is usually committed. Prefer the user scope.")
    return notes
