"""Agents defined in Markdown, whose front matter OpenCode merges into its settings."""

import json
from collections.abc import Iterator
from pathlib import Path

from workbench.agents.contract import Layer
from workbench.errors import FileError
from workbench.files.disk import files_in, read_text
from workbench.files.front_matter import front_matter

__all__ = ["agent_layers"]

_KEYS = ("model", "steps", "disable", "tools", "permission")


def agent_layers(folder: Path, skipped: str | None = None) -> Iterator[Layer]:
    """A read-only layer for each agent in a config folder that sets its own model, steps or permissions."""
    for parent in (folder / "agent", folder / "agents"):
        for file in files_in(parent, "**/*.md"):
            try:
                fields = front_matter(read_text(file) or "").fields
                settings = {key: fields[key] for key in _KEYS if fields.get(key) not in (None, "")}
                name = str(fields.get("name") or file.relative_to(parent).with_suffix("").as_posix())
                text = json.dumps({"agent": {name: settings}})
            except (FileError, TypeError, ValueError):
                # The Skills page says what is wrong with such a file.
                continue
            if settings:
                yield Layer("agent file", None, text=text, origin=file, skipped=skipped)
