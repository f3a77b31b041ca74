"""An agent's shortcuts, as plain data."""

from msgspec import Struct

from workbench.core.records import Finding
from workbench.keybindings.resolve import Shortcut

__all__ = ["AgentKeys"]


class AgentKeys(Struct, frozen=True):
    """One agent's shortcuts, the files to change them in, and any file that could not be read."""

    agent: str
    name: str
    about: str
    files: list[str]
    shortcuts: list[Shortcut]
    problems: list[Finding]

    def search(self, query: str, *, clashes_only: bool = False) -> list[Shortcut]:
        return [row for row in self.shortcuts if (row.clashes or not clashes_only) and row.matches(query)]
