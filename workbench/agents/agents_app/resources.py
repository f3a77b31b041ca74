"""The Agents app's declared resources: a JSON list, edited entry by entry."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct, ValidationError, convert

from workbench.agents.agents_app import paths
from workbench.agents.facets.resources import LONGEST_MINUTES, Declaration, OwnResources
from workbench.errors import FileError, WorkbenchError
from workbench.files import jsonc, jsonc_edit
from workbench.files.spans import ParseError
from workbench.files.workspace import Workspace, text_of
from workbench.home import Home

__all__ = ["FACET"]

_KEYS = {
    "description": "description",
    "holders": "holders",
    "usual_minutes": "defaultMinutes",
    "longest_minutes": "maximumMinutes",
}
_CEILINGS = {"holders": 20, "usual_minutes": LONGEST_MINUTES, "longest_minutes": LONGEST_MINUTES}


class _Entry(Struct, rename="camel"):
    name: str
    description: str
    holders: int
    default_minutes: int | None = None
    maximum_minutes: int | None = None

    @property
    def key(self) -> str:
        return self.name.strip().lower()


class AgentsAppResources(OwnResources):
    """The Agents app declares resources in `resources.json`. Its `leases.json` is never opened."""

    def file(self, home: Home) -> Path | None:
        root = paths.root(home)
        return root / "resources.json" if os.path.isdir(root) else None  # noqa: PTH112 - it never raises

    def read(self, file: Path, files: Workspace) -> dict[str, Declaration]:
        return {
            entry.key: Declaration(entry.description, entry.holders, entry.default_minutes, entry.maximum_minutes)
            for entry in _load(file, files)[1]
        }

    def write(self, file: Path, files: Workspace, name: str, fields: dict[str, Any] | None) -> None:
        text, entries = _load(file, files)
        places = [index for index, other in enumerate(entries) if other.key == name.lower()]
        if fields is not None:
            _check(name.lower(), fields)
        if fields is not None and not places:
            given = {key: fields[field] for field, key in _KEYS.items() if fields.get(field) is not None}
            entry = {"name": name.lower(), "displayName": name, "description": "", "holders": 1} | given
            text = jsonc_edit.insert(text, (), len(entries), entry)
        for index in reversed(places):
            text = jsonc_edit.remove(text, (index,)) if fields is None else _edited(text, index, fields)
        files.set_text(file, text)


def _load(file: Path, files: Workspace) -> tuple[str, list[_Entry]]:
    text = text_of(files.document(file)) or ""
    try:
        text = text if jsonc.scan(text) else "[]\n"
        return text, convert(jsonc.parse(text), list[_Entry])
    except ParseError as error:
        raise FileError(file, f"is not valid JSON: {error}", error.line) from None
    except ValidationError as error:
        raise FileError(file, f"is not a list of resources: {error}") from None


def _check(name: str, fields: dict[str, Any]) -> None:
    if name == "screen" or name.startswith(("simulator:", "browser:")):
        raise WorkbenchError("The Agents app finds the screen, simulators and browsers by itself. Choose another name.")
    for field, ceiling in _CEILINGS.items():
        if (fields.get(field) or 0) > ceiling:
            raise WorkbenchError(f"The Agents app takes at most {ceiling} {field.rpartition('_')[2]}.")


def _edited(text: str, index: int, fields: dict[str, Any]) -> str:
    written = jsonc.parse(text)[index]
    for field, value in fields.items():
        if value != written.get(key := _KEYS[field]):
            text = jsonc_edit.remove(text, (index, key)) if value is None else jsonc_edit.put(text, (index, key), value)
    return text


FACET = AgentsAppResources()
