"""Calls about a team's snapshots."""

from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls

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

    def team_drift(self, *, everything: bool = False) -> "DataFrame":
        """A row per machine, repository, agent and setting that differs from the repository's own profile."""
        from workbench.snapshots.team_drift import MemberDrift

        frame = tables.frame_of(self._team.drift(everything=everything), MemberDrift)
        return frame[[*dict.fromkeys(["person", "machine", *frame.columns])]]

    @property
    def _team(self) -> "Team":
        from workbench.snapshots.team import team_of

        return team_of(self.source)
