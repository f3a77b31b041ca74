"""Which of its several effort settings Claude Code uses."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET

from workbench.agents.claude_code.model_names import LATEST, entries_for, model_in_use
from workbench.agents.contract import Effect, Fix, Layer, Problem
from workbench.files.keys import KeyPath, lookup
from workbench.files.masking import mask, mask_key
from workbench.files.workspace import Workspace

__all__ = ["LEVELS", "VARIABLE", "level_in", "per_model_paths", "unused_levels"]

LEVELS = ("low", "medium", "high", "xhigh", "max")
VARIABLE = "CLAUDE_CODE_EFFORT_LEVEL"
_LEVEL, _CAP = "effortLevel", "maxEffortLevel"
_FIRST_TO_IGNORE = {"opus": (5, 5), "sonnet": (5, 5), "haiku": (5, 5), "fable": (5, 2), "mythos": (5, 2)}


class _Source(NamedTuple):
    layer: Layer
    path: KeyPath
    level: Any


def _ignores_own_level(model: str) -> bool:
    """Whether the model disregards `effortLevel` at the top of the user's file, as the newer ones do."""
    found = re.fullmatch(r"claude-([a-z]+)-(\d)(?:-(\d))?", model)
    if found is None or found[1] not in _FIRST_TO_IGNORE:
        return False
    return (int(found[2]), int(found[3] or 0)) >= _FIRST_TO_IGNORE[found[1]]


def per_model_paths(model: str) -> list[KeyPath]:
    """Where the user's file needs the level for it to reach this model, and those that the aliases mean."""
    models = dict.fromkeys([model, *LATEST.values()])
    return [("modelSettings", name, _LEVEL) for name in models if _ignores_own_level(name)]


def _paths(data: dict[str, Any], merged: dict[str, Any], key: str) -> list[KeyPath]:
    """The places at which `data` sets `key` for the model in use, strongest first."""
    model = model_in_use(merged.get("model"), merged.get("env"))
    entries = entries_for(model, data.get("modelSettings"), merged.get("env"))
    paths: list[KeyPath] = [*(("modelSettings", name, key) for name in entries), (key,)]
    return [path for path in paths if lookup(data, path) not in (UNSET, None)]


def level_in(settings: dict[str, Any]) -> Any:
    """The level that requests carry, given settings from which the unused levels have been taken out."""
    chosen, caps = ([lookup(settings, path) for path in _paths(settings, settings, key)] for key in (_LEVEL, _CAP))
    level = lookup(settings, ("env", VARIABLE)) or next(iter(chosen), None)
    return min([level, *caps[:1]], key=LEVELS.index) if level in LEVELS and set(map(str, caps)) <= {*LEVELS} else level


def unused_levels(
    taken: Sequence[tuple[Layer, dict[str, Any]]], merged: dict[str, Any]
) -> Iterator[tuple[Layer, Problem]]:
    """Each level that the model in use does not get, unless a stronger file plainly overrides the same key."""
    model = model_in_use(merged.get("model"), merged.get("env"))
    levels, caps = (
        [
            _Source(layer, path, lookup(data, path))
            for layer, data in reversed(taken)
            for path in _paths(data, merged, key)
        ]
        for key in (_LEVEL, _CAP)
    )
    usable = [
        source
        for source in levels
        if not (source.layer.scope == "user" and source.path == (_LEVEL,) and _ignores_own_level(model))
    ]
    forced = lookup(merged, ("env", VARIABLE))
    winner = (("env", VARIABLE), forced) if forced else next(((source.path, source.level) for source in usable), None)
    for source in levels:
        if winner is None:
            message = f"does not reach {model} from your own file, where it has to be under modelSettings"
            yield source.layer, Problem(source.path, message, Effect.SETS_ASIDE, _set_per_model(source, model))
        elif source.path != winner[0] and source.level != winner[1]:
            message = f"gives way to {mask_key(winner[0])} on {mask(model)}"
            yield source.layer, Problem(source.path, message, Effect.SETS_ASIDE)
    # Of several files' caps the lowest holds, whichever file is stronger.
    alike = [cap for cap in caps if cap.path == caps[0].path]
    lowest = min((cap.level for cap in alike), key=LEVELS.index, default=None)
    for cap in alike:
        if cap.level != lowest:
            yield cap.layer, Problem(cap.path, "is above another file's, and the lowest holds", Effect.SETS_ASIDE)


def _set_per_model(source: _Source, model: str) -> Fix | None:
    if (file := source.layer.file) is None:
        return None

    def stage(files: Workspace) -> None:
        for path in per_model_paths(model):
            if lookup(files.data(file), path) is UNSET:
                files.set_value(file, path, source.level)

    return Fix("Set it for the current models too", stage)
