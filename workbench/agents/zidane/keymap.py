"""Zidane's keybindings.json."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.agents.facets.keymap import KeyEntry, KeyFile, Keymap, load_defaults
from workbench.agents.zidane import paths
from workbench.files.jsonc import Quirk
from workbench.home import Home

__all__ = ["FACET"]

_CONTEXTS = {"^turn[A-Z]": "Selected turn", "^session[A-Z]": "Session details", "QueuedMessage$": "Queue"}


def _context(action: str) -> str:
    return next((name for pattern, name in _CONTEXTS.items() if re.search(pattern, action)), "")


class ZidaneKeymap(Keymap):
    """Zidane gives each action one shortcut."""

    about = "Defaults are those of the terminal app, release 7.1.10. The desktop app's own are not known."
    rejected_quirks = frozenset({Quirk.PLACEHOLDER, Quirk.TRAILING_COMMA})

    def files(self, home: Home) -> list[Path]:
        return [paths.folder(home, "config") / "keybindings.json"]

    def defaults(self) -> Iterator[KeyEntry]:
        return (KeyEntry(action, keys, _context(action)) for action, keys in load_defaults(__file__).items())

    def read(self, file: KeyFile) -> Iterator[KeyEntry]:
        for action, keys in file.expect(file.data, dict, ()).items():
            yield file.entry((action,), action, file.expect(keys, str, (action,)), _context(action), replaces=True)


FACET = ZidaneKeymap()
