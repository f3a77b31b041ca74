"""Calls about which agent gets which context, and about sharing it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change, Perform

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["ReachCalls"]


class ReachCalls(Calls):
    """Instructions, skills, servers and plugins across all agents at once."""

    def reach(self) -> "DataFrame":
        """For each agent and kind of context, how many of the distinct items here it gets."""
        from workbench.reach.service import Cell

        return tables.frame_of(self.services.reach.grid().cells, Cell)

    def share(self, kind: str, item: str) -> Change:
        """Give every agent `instructions` (`user` or `project`), `skills` by name, or `mcp` by id or name."""
        return self.change([Perform(kind, "share", {"item": item})])

    def switch_everywhere(self, kind: str, name: str, *, on: bool) -> Change:
        """Switch one of the `skills` or `mcp` servers in every agent. The notes name any that has no switch."""
        return self.change([Perform(kind, "switch_everywhere", {"item": name, "on": on})])

    def import_from(self, source: str, to: str, kinds: Sequence[str] = ("mcp", "skills")) -> Change:
        """Give one agent the servers and skills of another, whose own files stay as they are."""
        chosen = [kinds] if isinstance(kinds, str) else kinds
        return self.change([Perform(kind, "import", {"source": source, "to": to}) for kind in chosen])
