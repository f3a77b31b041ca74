"""For each key: the value in effect, where it comes from, and what it beat."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from msgspec import UNSET, structs

from workbench.agents.contract import Effect, Merge
from workbench.agents.layers import LoadedLayer, Stack
from workbench.core.records import Field, Origin, Setting
from workbench.core.settings.fields import field_at, rows_of
from workbench.core.settings.targets import slots_for
from workbench.files.keys import KeyPath, lookup, same
from workbench.files.masking import mask, mask_key

__all__ = ["all_settings", "ignored_reason", "setting_at", "unknown_paths"]


def all_settings(stack: Stack) -> list[Setting]:
    """A row for every key of the schema, then for every other key that a file holds."""
    return [setting_at(stack, path) for path in (*rows_of(stack.schema), *unknown_paths(stack))]


def unknown_paths(stack: Stack) -> dict[KeyPath, LoadedLayer]:
    """Keys that no row covers, each with the strongest layer that has it."""
    rows = rows_of(stack.schema)
    groups = {path[:length] for path in rows for length in range(1, len(path))}
    blocks = {(layer.spec.file, layer.spec.root) for layer in stack.layers if layer.spec.root}

    def walk(layer: LoadedLayer, data: dict[str, Any], path: KeyPath) -> Iterator[KeyPath]:
        for name, value in data.items():
            here = (*path, name)
            if here in groups and isinstance(value, dict):
                yield from walk(layer, value, here)
            elif here not in rows and (layer.spec.file, (*layer.spec.root, *here)) not in blocks:
                yield here

    return {path: layer for layer in stack.layers for path in walk(layer, layer.written, ())}


def setting_at(stack: Stack, path: KeyPath, *, with_entries: bool = True) -> Setting:
    holders = [
        layer
        for layer in reversed(stack.layers)
        if layer.exists and not (lookup(layer.written, path) is UNSET is lookup(layer.taken, path))
    ]
    loaded = [layer for layer in holders if lookup(layer.taken, path) is not UNSET]
    value = lookup(stack.merged, path)
    field = field_at(stack.schema, path, lookup(holders[0].written, path) if holders and value is UNSET else value)
    ignored = [
        _origin(layer, path, field, ignored_reason(stack, layer, path)) for layer in holders if layer not in loaded
    ]
    winner = _winner(stack, loaded, path, value)
    adding = _adding_layers(stack, loaded, path) if winner else []
    has_entries = with_entries and isinstance(value, dict) and field.control != "object"
    return Setting(
        **structs.asdict(structs.replace(field, key=mask_key(path), label=mask(field.label)) if holders else field),
        agent=stack.agent.id,
        value=field.default if value is UNSET else _shown(value, path, field),
        scope=winner.spec.scope if winner else "default",
        file=winner.spec.name if winner else None,
        line=winner.line_of(path) if winner else None,
        changed=value is not UNSET and not same(value, field.default),
        overridden=[_origin(layer, path, field) for layer in loaded if layer is not winner and layer not in adding],
        merged=[_origin(layer, path, field) for layer in adding],
        ignored=ignored,
        entries=[setting_at(stack, (*path, name), with_entries=False) for name in value] if has_entries else [],
        slots=slots_for(stack, path, lambda written: _shown(written, path, field)),
    )


def _shown(value: Any, path: KeyPath, field: Field) -> Any:
    return value if field.choices and not isinstance(value, dict) and value in field.choices else mask(value, path)


def _winner(stack: Stack, loaded: list[LoadedLayer], path: KeyPath, value: Any) -> LoadedLayer | None:
    if value is UNSET or not loaded:
        return None
    if stack.rule(path, loaded[-1], loaded[0]) is Merge.ANY_TRUE:
        return next(layer for layer in loaded if same(lookup(layer.taken, path), value))
    return loaded[0]


def _adding_layers(stack: Stack, loaded: list[LoadedLayer], path: KeyPath) -> list[LoadedLayer]:
    """The weaker layers whose value lives on in the merged one."""
    adding = []
    for stronger, weaker in pairwise(loaded):
        rules = (stack.rule(path[:length], weaker, stronger) for length in range(1, len(path) + 1))
        if any(rule in {Merge.REPLACE, Merge.ANY_TRUE} for rule in rules):
            break
        adding.append(weaker)
    return adding


def ignored_reason(stack: Stack, layer: LoadedLayer, path: KeyPath) -> str:
    """Why the agent does not take the value that `layer` has at `path`."""
    on_path = (problem for problem in layer.problems if problem.path == path[: len(problem.path)])
    dropped = (problem for problem in on_path if problem.effect is Effect.DROPS_VALUE)
    unread = f"{stack.agent.name} is not known to read it in this form from this file"
    return layer.inactive or layer.withholds(path) or next(map(stack.describe, dropped), unread)


def _origin(layer: LoadedLayer, path: KeyPath, field: Field, reason: str | None = None) -> Origin:
    value = _shown(lookup(layer.written if reason else layer.taken, path), path, field)
    return Origin(value, layer.spec.scope, layer.spec.name, layer.line_of(path), reason)
