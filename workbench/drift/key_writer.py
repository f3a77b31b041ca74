"""Stage the keys of one row in an agent's files, all of them or none."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import UNSET

from workbench.agents.contract import Agent, Effect
from workbench.agents.facets.bindings import InexpressibleError
from workbench.agents.layers import Stack, load_stack
from workbench.core.change import SetValue
from workbench.core.settings.safeguards import loosened, refuse_new_problems
from workbench.core.settings.targets import target_layer
from workbench.core.staging import Staging, refuse_escape
from workbench.drift.reading import held_by, path_of
from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.keys import KeyPath, format_key
from workbench.files.workspace import text_of
from workbench.home import Home

__all__ = ["KeyWriter", "writable_file"]


class KeyWriter:
    """Stages agents' keys for one change, and asks each agent only once whether it is busy."""

    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._busy: dict[Agent, str | None] = {}

    def stage(self, before: Stack, home: Home, scope: str, values: Mapping[str, Any]) -> Stack:
        """Give the settings with the values in them, which is `before` itself if no file changes."""
        agent, files = before.agent, self._staging.files
        targets = {writable_file(before, home, scope, key) for key in values}
        texts = {file: text_of(files.document(file)) for file in targets}
        if agent not in self._busy:
            self._busy[agent] = agent.busy(home)
        if reason := self._busy[agent]:
            raise WorkbenchError(reason)
        try:
            for key, value in values.items():
                self._staging.set_value(SetValue(agent.id, key, value, scope), home)
                if value is UNSET:
                    self._remove_emptied(agent, home, scope, path_of(key)[:-1])
                elif isinstance(value, dict):
                    self._put_in_order(agent, home, SetValue(agent.id, key, value, scope))
            after = load_stack(agent, home, files)
            refuse_new_problems(before, after, {*map(disk.real_path, targets)})
        except WorkbenchError:
            for file, text in texts.items():
                files.set_text(file, text, private=scope == "user")
            raise
        return before if all(text_of(files.document(file)) == text for file, text in texts.items()) else after

    def _remove_emptied(self, agent: Agent, home: Home, scope: str, path: KeyPath) -> None:
        while path and held_by(load_stack(agent, home, self._staging.files), scope).own(format_key(path)) == {}:
            self._staging.set_value(SetValue(agent.id, format_key(path), scope=scope), home)
            path = path[:-1]

    def _put_in_order(self, agent: Agent, home: Home, request: SetValue) -> None:
        """Reorder a map's entries. An edit leaves them where they are, but in some agents the last match decides."""
        staging, scope = self._staging, request.scope
        written = held_by(load_stack(agent, home, staging.files), scope).own(request.key)
        for path, value in _out_of_place(written, request.value, path_of(request.key)):
            staging.set_value(SetValue(agent.id, format_key(path), scope=scope), home)
            without = load_stack(agent, home, staging.files)
            staging.set_value(SetValue(agent.id, format_key(path), value, scope), home)
            # A rule that lost where it was may win at the end.
            staging.risks += loosened(without, load_stack(agent, home, staging.files))


def writable_file(stack: Stack, home: Home, scope: str, key: str) -> Path:
    """The file of this scope that takes the key. Raises with the reason if it cannot be written now."""
    layer = target_layer(stack, scope, path_of(key))
    if layer is None or layer.spec.file is None:
        raise InexpressibleError(f"{key} belongs to a project, so set it in a project's profile")
    file = layer.spec.file
    fatal = next((problem for problem in layer.problems if problem.effect in {Effect.STOPS, Effect.DROPS_FILE}), None)
    if reason := layer.spec.locked or (fatal and stack.describe(fatal)):
        raise FileError(file, reason)
    disk.check_writable(file)
    refuse_escape(home, file)
    return file


def _out_of_place(current: Any, wanted: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """The fewest entries that give `current` the order of `wanted` when each is moved to the end in turn."""
    if not (isinstance(current, dict) and isinstance(wanted, dict)):
        return
    remaining = iter(current)
    for name, entry in wanted.items():
        # The search uses up `remaining`, so every name after the first one out of place moves too.
        if name in remaining:
            yield from _out_of_place(current[name], entry, (*path, name))
        else:
            yield (*path, name), entry
