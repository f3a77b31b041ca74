"""Effective values against the profile, for any number of repositories."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from msgspec import UNSET, structs

from workbench.agents.contract import Agent, Effect, Problem
from workbench.agents.facets.bindings import Binding, BlockedError, InexpressibleError
from workbench.agents.layers import LoadedLayer, Stack, load_stack, once_trusted
from workbench.agents.presence import has_traces
from workbench.core.settings.effective import ignored_reason
from workbench.core.settings.targets import target_layer
from workbench.drift.leftovers import Trace, Traces, stored_traces
from workbench.drift.reading import agrees, held_by, holder_of, overriding, path_of, shown_value, wished_bindings
from workbench.drift.records import Comparison
from workbench.drift.wanted_values import (
    SCOPES,
    Wish,
    Wishes,
    bindings_of,
    caveats_of,
    faults_of,
    has_profile,
    profile_rows,
    unknown_rows,
    wishes_of,
)
from workbench.errors import FileError
from workbench.files.keys import lookup, nest
from workbench.files.masking import mask, mask_key
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.profile.document import PROFILE

__all__ = ["Survey", "compare", "refuse_in_project"]


class Survey:
    """One look at the disk. Agents that are named count as present."""

    def __init__(self, files: Workspace, agents: Sequence[Agent], *, named: bool = False) -> None:
        self.files = files
        self.agents = agents
        self._installed = dict.fromkeys(agents, True) if named else {}
        self._has_profile = False

    def is_present(self, stack: Stack, home: Home) -> bool:
        agent = stack.agent
        if any(layer.exists for layer in stack.layers):
            return True
        if agent not in self._installed:
            is_installed = bool(agent.program and agent.program.location(home))
            self._installed[agent] = is_installed or has_traces(agent, home.at(home.path))
        return self._installed[agent]

    def stacks(self, home: Home, wishes: Container[str] | None = None, also: Container[str] = ()) -> Iterator[Stack]:
        """Of the agents that are present, and that any of `wishes` reaches or whose id is in `also`."""
        for agent in self.agents:
            if wishes is None or agent.id in also or any(binding.row in wishes for binding in bindings_of(agent)):
                stack = load_stack(agent, home, self.files)
                if self.is_present(stack, home):
                    yield stack

    def comparisons(self, home: Home) -> Iterator[Comparison]:
        self._has_profile = self._has_profile or has_profile(home, self.files)
        if not self._has_profile:
            return
        profile = load_stack(PROFILE, home, self.files)
        faults = faults_of(profile)
        for file, fault in (*faults, *unknown_rows(profile)):
            yield Comparison(str(home.cwd), PROFILE.id, "", PROFILE.name, "error", file=file, note=fault)
        for file, caveat in caveats_of(profile).items():
            yield Comparison(str(home.cwd), PROFILE.id, "", PROFILE.name, "waiting", file=file, note=caveat)
        wishes, own_wishes = wishes_of(profile), wishes_of(profile, SCOPES["user"])
        try:
            # What a faulty profile asks for is not known, so nothing counts as left over from it.
            traced = {} if faults else stored_traces(home).staged(self.files)
        except FileError as error:
            traced, file = {}, str(stored_traces(home).file)
            yield Comparison(str(home.cwd), PROFILE.id, "", PROFILE.name, "error", file=file, note=f"It {error.cause}.")
        for stack in self.stacks(home, wishes, also=traced):
            found = {compared.setting: compared for compared in compare(stack, home, wishes)}
            for trace in Traces(stack, home, self.files).left_behind(own_wishes) if stack.agent.id in traced else ():
                if trace.row not in found or not found[trace.row].fails:
                    found[trace.row] = _left_behind(stack, home, trace, wishes.get(trace.row))
            yield from found.values()


def compare(stack: Stack, home: Home, wishes: Wishes) -> Iterator[Comparison]:
    """A row has to hold as things are, and also for whoever has trusted the folder."""
    trusted = once_trusted(stack)
    for binding, wish in wished_bindings(stack, wishes):
        found = _compared(stack, home, binding, wish)
        if trusted is not stack and (later := _compared(trusted, home, binding, wish)).fails:
            is_from_checkout = later.file != found.file or not found.fails
            note = f"Once this folder is trusted, its file goes against this row. {later.note}".strip()
            found = structs.replace(later, note=note) if is_from_checkout else found
        yield found


def _compared(stack: Stack, home: Home, binding: Binding, wish: Wish) -> Comparison:
    held = held_by(stack, "project" if wish.scope == "project" else "user")
    row = Comparison(
        str(home.cwd),
        stack.agent.id,
        binding.row,
        wish.field.label,
        "same",
        wanted=mask(wish.value, path_of(binding.row)),
        actual=shown_value(binding, held),
        wanted_by=wish.scope,
        keys=", ".join(binding.keys),
    )
    holder = holder_of(stack, binding.keys)
    if agrees(binding, wish.value, held):
        for layer in stack.layers:
            if not layer.spec.skipped and (stop := next(filter(_stops, layer.problems), None)):
                return _from(layer, row, state="drift", note=stack.describe(stop))
        return _from(holder, row)
    try:
        binding.write(wish.value, held)
        _refuse_without_a_place(stack, home, binding, wish)
    except InexpressibleError as reason:
        return _from(holder, row, state="inexpressible", note=str(reason))
    except BlockedError as reason:
        return _from(holder, row, state="drift", note=str(reason))
    if beating := overriding(binding, wish.value, held):
        names = ", ".join(mask_key(path_of(key)) for key in beating)
        return _from(holder_of(stack, beating), row, state="drift", note=f"It is overridden by {names}.")
    return _from(holder, row, state="drift", note=_why_unread(stack, binding))


def _stops(problem: Problem) -> bool:
    return problem.effect is Effect.STOPS


def _from(layer: LoadedLayer | None, row: Comparison, **changes: Any) -> Comparison:
    origin = {"scope": layer.spec.scope, "file": layer.spec.name} if layer else {}
    return structs.replace(row, **origin, **changes)


def _left_behind(stack: Stack, home: Home, trace: Trace, wish: Wish | None) -> Comparison:
    path, key, field = path_of(trace.row), mask_key(path_of(trace.key)), profile_rows(home).get(trace.row)
    row = Comparison(
        str(home.cwd),
        stack.agent.id,
        trace.row,
        field.label if field else trace.row,
        "drift",
        wanted=mask(wish.value, path) if wish else None,
        actual=mask(held_by(stack).own(trace.key), path_of(trace.key)),
        wanted_by=wish.scope if wish else "user",
        keys=key,
        note=f"{key} is left over from {trace.origin}.",
    )
    return _from(target_layer(stack, "user", path_of(trace.key)), row)


def _refuse_without_a_place(stack: Stack, home: Home, binding: Binding, wish: Wish) -> None:
    if wish.scope == "project":
        refuse_in_project(stack, home, binding, wish)
    elif not any(target_layer(stack, scope, path_of(binding.keys[0])) for scope in ("user", "project")):
        raise InexpressibleError("only a project can set it")


def refuse_in_project(stack: Stack, home: Home, binding: Binding, wish: Wish) -> None:
    for key, value in binding.write(wish.value, held_by(stack, "project")).items():
        layer, path = target_layer(stack, "project", path_of(key)), path_of(key)
        problems = stack.agent.inspect(home, layer.spec, nest(path, value)) if layer and value is not UNSET else ()
        if layer is None or any(problem.effect is Effect.DROPS_VALUE for problem in problems):
            raise InexpressibleError(f"a project cannot set {key}")


def _why_unread(stack: Stack, binding: Binding) -> str:
    """Why a file that may have the right value does not count."""
    for layer in reversed(stack.layers):
        has_key = any(lookup(layer.written, path_of(key)) is not UNSET for key in binding.keys)
        if layer.inactive and not layer.spec.standby and (has_key or layer.unreadable):
            return f"{layer.spec.name} is not loaded: {layer.inactive}"
        for path in map(path_of, binding.keys):
            if lookup(layer.written, path) is not UNSET is lookup(layer.taken, path) and not layer.inactive:
                return f"{layer.spec.name}: {ignored_reason(stack, layer, path)}"
    return ""
