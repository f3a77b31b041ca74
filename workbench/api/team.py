"""Calls about a team's snapshots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from workbench import tables
from workbench.api.calls import Calls
from workbench.spend.models import Query

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.snapshots.team import Team

__all__ = ["TeamCalls"]


class TeamCalls(Calls):
    """For what `Workbench.open` gives, from one snapshot or many."""

    def members(self) -> "DataFrame":
        """A row per person and machine: their newest snapshot, and how much of the baseline it differs from."""
        from workbench.snapshots.team_drift import Member

        return tables.frame_of(self._team.members(), Member)

    def team_spend(self, by: str | Sequence[str] = "person", **filters: Any) -> "DataFrame":
        """As `spend`, with `person` and `machine` to group and filter by even if there is only one snapshot."""
        from workbench.spend.frames import report_frame

        groups = [by] if isinstance(by, str) else [*by]
        return report_frame(self._team.spending.report(Query.of(**filters), groups), groups)

    def team_drift(self, *, everything: bool = False) -> "DataFrame":
        """A row per machine, repository, agent and setting that differs from the repository's own profile."""
        from workbench.snapshots.team_drift import MemberDrift

        found = self._team.drift(everything=everything)
        frame = tables.frame_of(found, MemberDrift)
        for column in ("wanted", "actual"):
            frame[column] = type(frame[column])([getattr(each, column) for each in found], dtype=object)
        return frame[[*dict.fromkeys(["person", "machine", *frame.columns])]]

    @property
    def _team(self) -> "Team":
        from workbench.snapshots.team import team_of

        return team_of(self.source)
