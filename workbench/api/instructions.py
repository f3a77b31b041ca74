"""Calls about instruction files, and about all context at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change, Perform

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["InstructionCalls"]


class InstructionCalls(Calls):
    """Instructions, the overview's grid, and what is done across agents."""

    def instructions(self, agent: str | None = None, *, cost: bool = True) -> "DataFrame":
        """The parts of one agent's instructions, or of all that are here, in load order, with estimated tokens.

        Files that do not load come last, with the reason. `usd_per_month` is at the last 30 days' use.
        """
        from workbench.context.instructions.feature import InstructionsFeature
        from workbench.context.instructions.models import InstructionPart

        feature = self.source.feature(InstructionsFeature)
        frame = tables.frame_of(feature.parts([agent] if agent else [*feature.agents()], cost=cost), InstructionPart)
        return frame.astype({"usd_per_month": float, "loaded": bool, "tokens": int, "lost_from_line": "Int64"})

    def reach(self) -> "DataFrame":
        """For each agent and kind of context, how many of the distinct items here it gets."""
        from workbench.context.overview.feature import Cell, OverviewFeature

        return tables.frame_of(self.source.feature(OverviewFeature).grid().cells, Cell)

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
