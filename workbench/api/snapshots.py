"""Calls about snapshots."""

from typing import TYPE_CHECKING, Any

from workbench.core.calls import Calls
from workbench.spend.models import Query

if TYPE_CHECKING:
    from workbench.snapshots.taking import Draft

__all__ = ["SnapshotCalls"]


class SnapshotCalls(Calls):
    """`Workbench.open` is the other half."""

    def snapshot(self, person: str | None = None, *, aliases: bool | str = False, **filters: Any) -> "Draft":
        """A redacted copy of the settings, inventory and spend. It displays as its contents; `save(file)` writes it.

        Parameters
        ----------
        person
            Whose it is. By default, your login name.
        aliases
            Replace the names of the person, machine, accounts, repositories, branches and pull requests.
            With a phrase instead of True, everyone who uses that phrase gets the same alias for the same name.
        **filters
            Those of `spend`, for which requests to include. `tz` becomes the snapshot's time zone.

        """
        from workbench.snapshots.feature import SnapshotFeature

        return self.source.feature(SnapshotFeature).take(Query.of(**filters), person, aliases=aliases)
