"""Stage the profile's rows into agents' files. What one agent cannot take is noted, and the rest goes on."""

from collections.abc import Collection, Iterable

from workbench.agents.contract import Agent
from workbench.agents.facets.bindings import Binding, BlockedError, InexpressibleError
from workbench.agents.layers import Stack, load_stack, once_trusted
from workbench.core.settings.targets import target_layer
from workbench.core.staging import Staging
from workbench.drift.comparing import Survey, compare, refuse_in_project
from workbench.drift.key_writer import KeyWriter, writable_file
from workbench.drift.leftovers import Trace, Traces, stored_traces
from workbench.drift.reading import agrees, held_by, holder_of, overriding, path_of, wished_bindings
from workbench.drift.records import spell
from workbench.drift.retention import shortened
from workbench.drift.wanted_values import (
    SCOPES,
    Wish,
    Wishes,
    bound_rows,
    caveats_of,
    faults_of,
    unknown_rows,
    wishes_of,
)
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask, mask_key
from workbench.home import Home
from workbench.profile.document import PROFILE

__all__ = ["Applier", "note_entries"]


class Applier:
    """For one change. With `rows`, only those are written."""

    def __init__(self, staging: Staging, survey: Survey, rows: Collection[str] | None = None) -> None:
        self._staging = staging
        self._survey = survey
        self._rows = rows
        self._own_home = staging.home.at(staging.home.path)
        self._writer = KeyWriter(staging)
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
            self._staging.notes += [f"{file}: {fault}" for file, fault in unknown_rows(profile)]
            if scope == "user":
                self._take_back(wishes)
            chosen |= {row: wish for row, wish in wishes.items() if self._wants(row)}
            for agent in [stack.agent for stack in self._survey.stacks(home, wishes)]:
                stack = load_stack(agent, self._home_for(scope, home), files)
                for binding, wish in wished_bindings(stack, wishes):
                    if self._wants(binding.row):
                        stack = self._put(stack, home, scope, binding, wish)
            if scope == "user":
                note_entries(self._survey, home, wishes)
        if unbound := [wish.field.label for row, wish in chosen.items() if row not in bound_rows()]:
            self._staging.notes.append(
                f"No agent has a known key for these; set them in the app: {', '.join(unbound)}."
            )
        if not chosen and not files.rewrites():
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
            wishes, own_wishes = wishes_of(profile), wishes_of(profile, SCOPES["user"])
            self._staging.notes += [f"{file}: {fault}" for file, fault in unknown_rows(profile)]
            self._take_back(own_wishes)
            for agent in [stack.agent for stack in self._survey.stacks(home, wishes)]:
                self._fix_agent(agent, home, wishes)
            note_entries(self._survey, home, own_wishes)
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
                trusted = once_trusted(stack)
                if _drifts(stack, home, wish) and _has_a_say(trusted, scope, binding, wish):
                    self._put(trusted, home, scope, binding, wish)
                    stack = load_stack(agent, home, files)

    def _take_back(self, wishes: Wishes) -> None:
        """Remove from the user's files what a space or a deleted entry has left there."""
        home, files = self._own_home, self._staging.files
        # The profile may be losing an entry in this very change.
        note_entries(self._survey, home, wishes_of(load_stack(PROFILE, home, files.original()), SCOPES["user"]))
        for stack in [*self._survey.stacks(home, (), also=stored_traces(home).staged(files))]:
            for trace in Traces(stack, home, files).outdated(wishes):
                if self._wants(trace.row):
                    self._take_back_one(load_stack(stack.agent, home, files), trace)

    def _take_back_one(self, stack: Stack, trace: Trace) -> None:
        traces = Traces(stack, self._own_home, self._staging.files)
        try:
            # A file that cannot be read now may still hold the value.
            writable_file(stack, self._own_home, "user", trace.key)
            if removal := traces.removal(trace):
                self._writer.stage(stack, self._own_home, "user", removal)
        except WorkbenchError as reason:
            key = mask_key(path_of(trace.key))
            self._staging.notes.append(f"{stack.agent.name}: {key} is left as it is: {str(reason).rstrip('.')}.")
        else:
            traces.forget(trace)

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
            values = binding.write(wish.value, held)
            after = self._writer.stage(stack, home, scope, values)
        except WorkbenchError as reason:
            self._refused.add((agent.id, binding.row))
            self._staging.notes.append(f"{_about(agent, wish)} is left out: {str(reason).rstrip('.')}.")
            return stack
        if (wish.scope, scope) == ("space", "user"):
            Traces(stack, home, self._staging.files).note_space(binding, wish.value, values)
        if binding.caveat and after is not stack:
            self._staging.notes.append(f"{_about(agent, wish)} is not exact: {binding.caveat}.")
        return after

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


def note_entries(survey: Survey, home: Home, wishes: Wishes) -> None:
    """Record which entries of the user's maps the agents have too, so that deleting one here removes it there."""
    maps = [row for row in wishes if any(binding.entries for _, binding in bound_rows().get(row, ()))]
    own_home = home.at(home.path)
    for stack in survey.stacks(own_home, maps):
        Traces(stack, own_home, survey.files).note_entries(wishes)


def _about(agent: Agent, wish: Wish) -> str:
    return f"{agent.name}: {wish.field.label} ({spell(mask(wish.value, path_of(wish.field.key)))})"


def _drifts(stack: Stack, home: Home, wish: Wish) -> bool:
    return any(each.state == "drift" for each in compare(stack, home, {wish.field.key: wish}))


def _has_a_say(stack: Stack, scope: str, binding: Binding, wish: Wish) -> bool:
    """Whether a file of this scope sets the row's keys, or one that beats them."""
    beating = overriding(binding, wish.value, held_by(stack))
    holders = (holder_of(stack, [key]) for key in (*binding.keys, *beating))
    return any(holder and holder.spec.scope == scope for holder in holders)


def _stands_alone(stack: Stack, scope: str, binding: Binding, wish: Wish) -> bool:
    """A team's baseline has to hold without your own files, and yours without a variable of this shell."""
    held = held_by(stack, scope, alone=True)
    try:
        binding.write(wish.value, held)
    except (InexpressibleError, BlockedError):
        return True
    return agrees(binding, wish.value, held)
