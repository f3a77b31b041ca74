"""Calls about instruction files, and about all context at once."""

from typing import TYPE_CHECKING

from workbench import tables
from workbench.api.calls import Calls
from workbench.change import Change, Perform

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["InstructionCalls"]


class InstructionCalls(Calls):
    """Instructions, the overview's grid, and sharing."""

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
        """Make something reach every agent: `instructions` (`user` or `project`), or `skills` or `mcp` by name."""
        return self.change([Perform(kind, "share", {"item": item})])
