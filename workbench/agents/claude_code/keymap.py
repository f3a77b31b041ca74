"""Claude Code's keybindings.json."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.claude_code import paths
from workbench.agents.claude_code.adapter import AGENT
from workbench.agents.facets.keymap import KeyEntry, KeyFile, Keymap
from workbench.home import Home

__all__ = ["FACET"]


class ClaudeKeymap(Keymap):
    """Reads a block of keys for each context, in which null unbinds a key."""

    about = "Its defaults are not known here, so only your own shortcuts are listed and compared."
    rejected_quirks = AGENT.rejected_quirks
    meta = "alt"
    last_wins = True

    def files(self, home: Home) -> list[Path]:
        return [paths.config_folder(home) / "keybindings.json"]

    def read(self, file: KeyFile) -> Iterator[KeyEntry]:
        blocks = file.expect(file.expect(file.data, dict, ()).get("bindings"), list, ("bindings",))
        for index, block in enumerate(blocks):
            here = ("bindings", index)
            context = file.expect(file.expect(block, dict, here).get("context"), str, (*here, "context"))
            for keys, action in file.expect(block.get("bindings"), dict, (*here, "bindings")).items():
                path = (*here, "bindings", keys)
                name = "" if action is None else file.expect(action, str, path)
                yield file.entry(path, name, keys, context, unbinds=action is None)


FACET = ClaudeKeymap()
