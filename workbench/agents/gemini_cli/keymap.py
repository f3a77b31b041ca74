"""Gemini CLI's keybindings.json."""

import re
from collections.abc import Iterator
from pathlib import Path

from workbench.agents.facets.keymap import KeyEntry, KeyFile, Keymap, listed, load_defaults
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.home import Home

__all__ = ["FACET"]

_CONTEXT = re.compile(r"suggest|nav|extension|history\.search(?!\.start)|background(?!\.toggle$)")


def _context_and_group(command: str) -> tuple[str, str]:
    context = _CONTEXT.match(command)
    return context[0] if context else "main", command.partition(".")[0]


class GeminiKeymap(Keymap):
    """Reads entries that add to the defaults. A minus before the command unbinds the key."""

    about = "Defaults are those of release 0.72.0. Binding a key does not take it from another command."

    def files(self, home: Home) -> list[Path]:
        return [gemini_folder(home) / "keybindings.json"]

    def defaults(self) -> Iterator[KeyEntry]:
        for command, shortcuts in load_defaults(__file__).items():
            yield from (KeyEntry(command, keys, *_context_and_group(command)) for keys in shortcuts)

    def read(self, file: KeyFile) -> Iterator[KeyEntry]:
        for index, item in enumerate(file.expect(file.data, list, ())):
            written = file.expect(file.expect(item, dict, (index,)).get("command"), str, (index, "command"))
            command = written.removeprefix("-")
            context, group = _context_and_group(command)
            for keys in [keys for name in ("key", "keys") if name in item for keys in listed(item[name])] or [None]:
                text = file.expect(keys, str, (index, "key"))
                yield file.entry((index,), command, text, context, group=group, unbinds=written != command)


FACET = GeminiKeymap()
