"""What an agent's files could give the profile."""

from msgspec import UNSET

from workbench.agents.contract import Effect
from workbench.agents.layers import LoadedLayer, Stack
from workbench.core.settings.fields import fields_of
from workbench.files.keys import lookup, nest, same
from workbench.files.masking import mask
from workbench.profile.drift.models import Importable
from workbench.profile.drift.reading import held_by, holder_of, path_of
from workbench.profile.drift.wishes import BEATEN_BY, SCOPES, bindings_of, wishes_of

__all__ = ["importable"]


def importable(stack: Stack, profile: Stack, scope: str) -> list[Importable]:
    """Values that a file sets, that the profile can hold, and that carry no secret."""
    held, wishes, found = held_by(stack), wishes_of(profile, SCOPES[scope]), {}
    # The same agent with no files: a key that serves several rows says nothing of those it leaves at the default.
    bare = held_by(Stack(stack.agent, stack.schema, [], {}))
    for binding in bindings_of(stack.agent):
        path, value, holder = path_of(binding.row), binding.read(held), holder_of(stack, binding.keys)
        if holder is None and (holder := _setting_aside(stack, binding.keys)):
            value = binding.read(held_by(stack, holder.spec.scope, alone=True))
        if holder is None or value is None or (scope == "project" and holder.spec.scope != "project"):
            continue
        is_shared = isinstance(lookup(holder.taken, path_of(binding.keys[0])), list | dict)
        if (is_shared and same(value, binding.read(bare))) or not same(mask(value, path), value):
            continue
        if not any(profile.schema.violations(nest(path, value))):
            current = wishes[binding.row].value if binding.row in wishes else UNSET
            found[binding.row] = Importable(
                binding.row,
                fields_of(profile.schema)[path].label,
                value,
                None if current is UNSET else mask(current, path),
                ", ".join(binding.keys),
                holder.spec.name,
            )
    for weaker, stronger in BEATEN_BY.items():
        if weaker in found and stronger in found and found[weaker].keys in found[stronger].keys:
            del found[weaker if stronger in wishes else stronger]
    return [*found.values()]


def _setting_aside(stack: Stack, keys: tuple[str, ...]) -> LoadedLayer | None:
    """A value that the agent does not use still says what the user wanted."""
    paths = [*map(path_of, keys)]
    for layer in reversed(stack.active):
        if any(problem.effect is Effect.SETS_ASIDE and problem.path in paths for problem in layer.problems):
            return layer
    return None
