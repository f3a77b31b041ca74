"""Zed's keymap.json."""

import json
from collections.abc import Iterator
from pathlib import Path

from workbench.agents.facets.keymap import KeyEntry, KeyFile, Keymap
from workbench.agents.zed.adapter import config_folder
from workbench.home import Home

__all__ = ["FACET"]


class ZedKeymap(Keymap):
    """Zed's keymap is a list of sections. Their contexts are compared here as text."""

    about = "Its defaults are not known here, so only your own shortcuts are listed and compared."
    last_wins = True

    def files(self, home: Home) -> list[Path]:
        return [config_folder(home) / "keymap.json"]

    def read(self, file: KeyFile) -> Iterator[KeyEntry]:
        for index, section in enumerate(file.expect(file.data, list, ())):
            written = file.expect(file.expect(section, dict, (index,)).get("context") or "", str, (index, "context"))
            context = " ".join(written.split()) or "Everywhere"
            for part in ("unbind", "bindings"):
                for keys, action in file.expect(section.get(part) or {}, dict, (index, part)).items():
                    name = "" if action is None else action if isinstance(action, str) else json.dumps(action)
                    yield file.entry((index, part, keys), name, keys, context, unbinds=part == "unbind" or not name)


FACET = ZedKeymap()
