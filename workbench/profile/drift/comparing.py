"""Effective values against the profile, for any number of repositories."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import UNSET

from workbench.agents.bindings import Binding, InexpressibleError
from workbench.agents.contract import Agent, Effect
from workbench.files.keys import lookup, nest
from workbench.files.masking import mask
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.profile.document import PROFILE
from workbench.profile.drift.models import Comparison
from workbench.profile.drift.reading import agrees, held_by, holder_of, path_of, shown_value, wished_bindings
from workbench.profile.drift.wishes import Wish, Wishes, bindings_of, caveats_of, faults_of, has_profile, wishes_of
from workbench.settings.layers import Stack, load_stack
from workbench.settings.targets import target_layer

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
            self._installed[agent] = bool(agent.program and agent.program.location(home))
        return self._installed[agent]

    def stacks(self, home: Home, wishes: Wishes | None = None) -> Iterator[Stack]:
        """Of the agents that are present, and that any of `wishes` reaches."""
        for agent in self.agents:
            if wishes is None or any(binding.row in wishes for binding in bindings_of(agent)):
                stack = load_stack(agent, home, self.files)
                if self.is_present(stack, home):
                    yield stack

    def comparisons(self, home: Home) -> Iterator[Comparison]:
        self._has_profile = self._has_profile or has_profile(home, self.files)
        if not self._has_profile:
            return
        profile = load_stack(PROFILE, home, self.files)
        for file, fault in faults_of(profile):
            yield Comparison(str(home.cwd), PROFILE.id, "", PROFILE.name, "error", file=file, note=fault)
        for file, caveat in caveats_of(profile).items():
            yield Comparison(str(home.cwd), PROFILE.id, "", PROFILE.name, "waiting", file=file, note=caveat)
        wishes = wishes_of(profile)
        for stack in self.stacks(home, wishes):
            yield from compare(stack, home, wishes)


def compare(stack: Stack, home: Home, wishes: Wishes) -> Iterator[Comparison]:
    for binding, wish in wished_bindings(stack, wishes):
        held, holder = held_by(stack, "project" if wish.scope == "project" else "user"), holder_of(stack, binding)
        row = partial(
            Comparison,
            str(home.cwd),
            stack.agent.id,
            binding.row,
            wish.field.label,
            wanted=mask(wish.value, path_of(binding.row)),
            actual=shown_value(binding, held),
            wanted_by=wish.scope,
            keys=", ".join(binding.keys),
            scope=holder.spec.scope if holder else "default",
            file=holder.spec.name if holder else None,
        )
        try:
            if agrees(binding, wish.value, held):
                yield row("same")
                continue
            _refuse_without_a_place(stack, home, binding, wish)
        except InexpressibleError as reason:
            yield row("inexpressible", note=str(reason))
        else:
            yield row("drift", note=_why_unread(stack, binding))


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
    return ""
