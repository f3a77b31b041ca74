"""Stage the profile's rows into agents' files. What one agent cannot take is noted, and the rest goes on."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from workbench.agents.bindings import Binding, InexpressibleError
from workbench.agents.contract import Agent, Effect
from workbench.change import SetValue
from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.masking import mask
from workbench.files.workspace import text_of
from workbench.home import Home
from workbench.profile.document import PROFILE
from workbench.profile.drift.comparing import Survey, compare, refuse_in_project
from workbench.profile.drift.models import spell
from workbench.profile.drift.reading import agrees, held_by, holder_of, path_of, wished_bindings
from workbench.profile.drift.retention import shortened
from workbench.profile.drift.wishes import SCOPES, Wish, Wishes, bound_rows, caveats_of, faults_of, wishes_of
from workbench.settings.guard import refuse_new_problems
from workbench.settings.layers import Stack, load_stack
from workbench.settings.targets import target_layer
from workbench.staging import Staging, refuse_escape

__all__ = ["Applier"]


class Applier:
    """For one change. With `rows`, only those are written."""

    def __init__(self, staging: Staging, survey: Survey, rows: Collection[str] | None = None) -> None:
        self._staging = staging
        self._survey = survey
        self._rows = rows
        self._own_home = staging.home.at(staging.home.path)
        self._busy: dict[Agent, str | None] = {}
        self._refused: set[tuple[str, str]] = set()

    def apply(self, scopes: Collection[str]) -> None:
        """Your rows to your files, and the project's rows to the project's."""
        home, files = self._staging.home, self._staging.files
        profile = load_stack(PROFILE, home, files)
        for file, fault in faults_of(profile, [each for scope in scopes for each in SCOPES[scope]]):
            raise FileError(file, f"{fault} Correct it before applying.")
        chosen: Wishes = {}
        for scope in scopes:
            wishes = wishes_of(profile, SCOPES[scope])
            chosen |= {row: wish for row, wish in wishes.items() if self._wants(row)}
            for agent in [stack.agent for stack in self._survey.stacks(home, wishes)]:
                stack = load_stack(agent, self._home_for(scope, home), files)
                for binding, wish in wished_bindings(stack, wishes):
                    if self._wants(binding.row):
                        stack = self._put(stack, home, scope, binding, wish)
        if unbound := [wish.field.label for row, wish in chosen.items() if row not in bound_rows()]:
            self._staging.notes.append(
                f"No agent has a known key for these; set them in the app: {', '.join(unbound)}."
            )
        if not chosen:
            self._staging.notes.append("The profile sets no rows to apply.")
        self._note_what_remains(home, chosen)

    def fix(self, homes: Iterable[Home]) -> None:
        """End drift where it arises, which for your own rows may be a repository's file."""
        files, homes = self._staging.files, [*homes]
        for home in homes:
            profile = load_stack(PROFILE, home, files)
            if faults := faults_of(profile):
                self._staging.notes += [f"{file}: {fault} Nothing is fixed there." for file, fault in faults]
                continue
            wishes = wishes_of(profile)
            for agent in [stack.agent for stack in self._survey.stacks(home, wishes)]:
                self._fix_agent(agent, home, wishes)
            self._note_what_remains(home, wishes)
        self._staging.risks += shortened(files, homes)

    def _fix_agent(self, agent: Agent, home: Home, wishes: Wishes) -> None:
        files = self._staging.files
        stack = load_stack(agent, home, files)
        for binding, wish in wished_bindings(stack, wishes):
            if not self._wants(binding.row) or not _drifts(stack, home, wish):
                continue
            if wish.scope == "project" or not target_layer(stack, "user", path_of(binding.keys[0])):
                stack = self._put(stack, home, "project", binding, wish)
            else:
                self._put(load_stack(agent, self._own_home, files), home, "user", binding, wish)
                stack = load_stack(agent, home, files)
            for scope in ("local", "project"):
                holder = holder_of(stack, binding)
                if holder and holder.spec.scope == scope and _drifts(stack, home, wish):
                    stack = self._put(stack, home, scope, binding, wish)

    def _wants(self, row: str) -> bool:
        return self._rows is None or row in self._rows

    def _home_for(self, scope: str, home: Home) -> Home:
        """Your own files are judged without the project that you happen to be in."""
        return self._own_home if scope == "user" else home

    def _put(self, stack: Stack, home: Home, scope: str, binding: Binding, wish: Wish) -> Stack:
        agent, home = stack.agent, self._home_for(scope, home)
        try:
            held = held_by(stack, scope)
            if agrees(binding, wish.value, held) and _stands_alone(stack, scope, binding, wish):
                return stack
            if scope == "project":
                refuse_in_project(stack, home, binding, wish)
            after = self._stage(stack, home, scope, binding.write(wish.value, held))
        except WorkbenchError as reason:
            self._refused.add((agent.id, binding.row))
            self._staging.notes.append(f"{_about(agent, wish)} is left out: {str(reason).rstrip('.')}.")
            return stack
        if binding.caveat and after is not stack:
            self._staging.notes.append(f"{_about(agent, wish)} is not exact: {binding.caveat}.")
        return after

    def _stage(self, before: Stack, home: Home, scope: str, values: Mapping[str, Any]) -> Stack:
        """Stage all of one row's keys, or none."""
        agent, files = before.agent, self._staging.files
        targets = {_writable_file(before, home, scope, key) for key in values}
        texts = {file: text_of(files.document(file)) for file in targets}
        if agent not in self._busy:
            self._busy[agent] = agent.busy(home)
        if reason := self._busy[agent]:
            raise WorkbenchError(reason)
        try:
            for key, value in values.items():
                self._staging.set_value(SetValue(agent.id, key, value, scope), home)
            after = load_stack(agent, home, files)
            refuse_new_problems(before, after, {*map(disk.real_path, targets)})
        except WorkbenchError:
            for file, text in texts.items():
                files.set_text(file, text, private=scope == "user")
            raise
        return before if all(text_of(files.document(file)) == text for file, text in texts.items()) else after

    def _note_what_remains(self, home: Home, chosen: Wishes) -> None:
        profile = load_stack(PROFILE, home, self._staging.files)
        wishes = wishes_of(profile)
        self._staging.notes += [f"{file}: {caveat}" for file, caveat in caveats_of(profile).items()]
        for stack in self._survey.stacks(home, chosen):
            for each in compare(stack, home, wishes):
                is_ours = self._wants(each.setting) and chosen.get(each.setting) == wishes[each.setting]
                if each.state == "drift" and is_ours and (each.agent, each.setting) not in self._refused:
                    cause = each.note.rstrip(".") or f"it comes from {each.file or 'its default'}"
                    self._staging.notes.append(
                        f"{stack.agent.name}: {each.label} stays {spell(each.actual)} in {home.cwd}: {cause}."
                    )


def _about(agent: Agent, wish: Wish) -> str:
    return f"{agent.name}: {wish.field.label} ({spell(mask(wish.value, path_of(wish.field.key)))})"


def _drifts(stack: Stack, home: Home, wish: Wish) -> bool:
    return any(each.state == "drift" for each in compare(stack, home, {wish.field.key: wish}))


def _stands_alone(stack: Stack, scope: str, binding: Binding, wish: Wish) -> bool:
    """A team's baseline has to hold without your own files, and yours without a variable of this shell."""
    try:
        return agrees(binding, wish.value, held_by(stack, scope, alone=True))
    except InexpressibleError:
        return True


def _writable_file(stack: Stack, home: Home, scope: str, key: str) -> Path:
    layer = target_layer(stack, scope, path_of(key))
    if layer is None or layer.spec.file is None:
        raise InexpressibleError(f"{key} belongs to a project, so set it in a project's profile")
    file = layer.spec.file
    fatal = next((each for each in layer.problems if each.effect in {Effect.STOPS, Effect.DROPS_FILE}), None)
    if reason := layer.spec.locked or (fatal and stack.describe(fatal)):
        raise FileError(file, reason)
    disk.check_writable(file)
    refuse_escape(home, file)
    return file
