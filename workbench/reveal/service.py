"""Look up what masks hide. No snapshot or host has this feature."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.core.feature import Feature
from workbench.errors import ConflictError, WorkbenchError
from workbench.files.keys import KeyPath, format_key, lookup
from workbench.files.masking import MASK, document_secrets, mask, mask_key
from workbench.files.workspace import Workspace
from workbench.reveal.records import Revealed

__all__ = ["RevealService"]


class RevealService(Feature):
    """Shows masked values on request. Each call reads the files anew and keeps nothing."""

    name = "reveal"

    def setting(self, agent: str, key: str) -> list[Revealed]:
        """What is masked of one key, in each of the agent's files that has it, strongest first."""
        return [
            Revealed(f"{place} in {layer.spec.name}", value)
            for layer in reversed(self.computer.stack(agent).layers)
            for path in _paths_called(key, layer.written, ())
            for place, value in _hidden_in(lookup(layer.written, path), path)
        ]

    def server(self, agent: str, server_id: str) -> list[Revealed]:
        """What is masked of one MCP server's entry. A reference to a variable is not followed."""
        from workbench.mcp.listing import Listing

        for row in Listing(self.computer.agent(agent), self.home, Workspace()).rows:
            if row.id == server_id:
                return [Revealed(place, value) for place, value in _hidden_in(row.taken.data, ())]
        raise WorkbenchError("That server is no longer there.")

    def file(self, file: str, seen: str) -> list[Revealed]:
        """The numbered masks of a file that the text editor opened as `seen`."""
        opened = self.computer.read_file(file)
        if opened.seen != seen:
            raise ConflictError(f"{file} has changed since you opened it, so its masks may have other numbers.")
        document = Workspace().document(Path(opened.file))
        secrets = [document.text[start:end] for start, end in document_secrets(document)] if document else []
        return [Revealed(f"{MASK}({number})", secret) for number, secret in enumerate(secrets, 1)]


def _paths_called(key: str, data: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The key that a row shows may itself be masked, so it is compared as shown."""
    for name, value in data.items() if isinstance(data, dict) else ():
        shown = mask_key((*path, name))
        if shown == key:
            yield (*path, name)
        elif key.startswith(f"{shown}."):
            yield from _paths_called(key, value, (*path, name))


def _hidden_in(value: Any, path: KeyPath) -> Iterator[tuple[str, str]]:
    if mask_key(path) != format_key(path):
        yield mask_key(path), format_key(path)
    yield from _differences(value, mask(value, path), path)


def _differences(real: Any, shown: Any, path: KeyPath) -> Iterator[tuple[str, str]]:
    if isinstance(real, dict):
        for (name, member), (shown_name, shown_member) in zip(real.items(), shown.items(), strict=True):
            yield from _differences(name, shown_name, (*path, name))
            yield from _differences(member, shown_member, (*path, name))
    elif isinstance(real, list):
        for index, (item, shown_item) in enumerate(zip(real, shown, strict=True)):
            yield from _differences(item, shown_item, (*path, index))
    elif real != shown:
        yield mask_key(path), str(real)
