"""Calls about keybindings."""

from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls

if TYPE_CHECKING:
    from pandas import DataFrame


__all__ = ["KeybindingCalls"]


class KeybindingCalls(Calls):
    """The agents' keyboard shortcuts."""

    def keybindings(self, agent: str | None = None, query: str = "", *, clashes_only: bool = False) -> "DataFrame":
        """Known defaults and your own shortcuts. `query` is words, or keys in any spelling."""
        from workbench.keybindings.resolve import Shortcut

        keymaps = self.services.keybindings.keymaps(agent)
        shortcuts = [row for keymap in keymaps for row in keymap.search(query, clashes_only=clashes_only)]
        return tables.frame_of(shortcuts, Shortcut)
