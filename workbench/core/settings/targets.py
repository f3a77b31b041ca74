"""Which file an edit goes to, and what was there when the user looked."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET

from workbench.agents.layers import LoadedLayer, Stack
from workbench.core.records import Slot
from workbench.files.keys import KeyPath, digest, lookup

__all__ = ["fingerprint", "scopes_of", "slots_for", "target_layer"]

_ABSENT = digest(UNSET)


def scopes_of(stack: Stack) -> list[str]:
    """The scopes that can be written."""
    return [*dict.fromkeys(layer.spec.scope for layer in stack.layers if layer.spec.preferred)]


def target_layer(stack: Stack, scope: str, path: KeyPath) -> LoadedLayer | None:
    """The strongest file of the scope that has the key, or else where a new key belongs."""
    in_scope = [layer for layer in stack.layers if layer.spec.scope == scope]
    dedicated = [layer for layer in in_scope if path[0] in (layer.spec.keys or ())]
    claimed = any(path[0] in (layer.spec.keys or ()) for layer in stack.layers)
    general = [layer for layer in in_scope if layer.spec.keys is None or path[0] in layer.written]
    eligible = dedicated if claimed else general
    usable = [layer for layer in reversed(eligible) if layer.spec.preferred or not layer.spec.skipped]
    if holder := next((layer for layer in usable if lookup(layer.written, path) is not UNSET), None):
        return holder
    preferred = next((layer for layer in usable if layer.spec.preferred), None)
    if preferred is None or preferred.exists:
        return preferred
    return next((layer for layer in usable if layer.exists and layer.spec.root == preferred.spec.root), preferred)


def fingerprint(value: Any) -> Any:
    """A value's digest, entry by entry, so that two people can change different entries of one map or list."""
    if isinstance(value, dict):
        return {digest(name): fingerprint(member) for name, member in value.items()}
    if isinstance(value, list):
        return [digest(item) for item in value]
    return _ABSENT if value is UNSET else digest(value)


def slots_for(stack: Stack, path: KeyPath, shown: Callable[[Any], Any]) -> dict[str, Slot]:
    slots = {}
    for scope in scopes_of(stack):
        if layer := target_layer(stack, scope, path):
            value = lookup(layer.written, path)
            masked = value if value is UNSET else shown(value)
            slots[scope] = Slot(layer.spec.name, masked, fingerprint(value), layer.spec.locked)
    return slots
