"""Codex's [tui.keymap] tables."""

from collections.abc import Iterator

from workbench.agents.facets.keymap import KeyEntry, Keymap, listed
from workbench.agents.layers import Stack
from workbench.files.keys import keys_at, lookup

__all__ = ["FACET"]

_ROOT = ("tui", "keymap")


class CodexKeymap(Keymap):
    """Reads each action's key or list of keys. An empty list unbinds the action."""

    about = "Its defaults are not known here, so only your own shortcuts, from [tui.keymap], are listed and compared."

    def in_settings(self, stack: Stack) -> Iterator[KeyEntry]:
        for layer in stack.active:
            for context in keys_at(layer.taken, _ROOT):
                for action in keys_at(layer.taken, (*_ROOT, context)):
                    path = (*_ROOT, context, action)
                    source, line = layer.spec.name, layer.line_of(path)
                    for index, keys in enumerate(listed(lookup(layer.taken, path)) or [""]):
                        yield KeyEntry(action, str(keys), context, "", source, line, replaces=not index)


FACET = CodexKeymap()
