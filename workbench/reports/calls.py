"""Calls that make reports and compare snapshots."""

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.calls import Calls
from workbench.core.source import Source
from workbench.errors import WorkbenchError
from workbench.spend.records import Query

if TYPE_CHECKING:
    from workbench.reports.content import Document
    from workbench.reports.diff import SnapshotDiff
    from workbench.snapshots.archive import Snapshot
    from workbench.snapshots.taking import Draft

__all__ = ["ReportCalls"]


class ReportCalls(Calls):
    """Makes reports and comparisons, from snapshots alone. Of a computer, one is first taken in memory."""

    def report(self, file: str | Path) -> Path:
        """Write a self-contained `.html` file, or `.md` for a pull request. Only a report is ever replaced."""
        from workbench.reports.saving import save

        return save(file, lambda: _document(self.source))

    def report_text(self, suffix: str = ".html") -> str:
        """What `report` would write to a file that ends in `suffix`."""
        from workbench.reports.saving import text_of

        return text_of(suffix, lambda: _document(self.source))

    def compare(self, earlier: "Calls | Draft | str | Path | bytes") -> "SnapshotDiff":
        """What changed from `earlier` to this: settings, inventory and spend. It may be a snapshot or a Workbench."""
        from workbench.reports.diff import SnapshotDiff
        from workbench.snapshots.opening import open_source

        other = earlier.source if isinstance(earlier, Calls) else open_source([earlier])
        return SnapshotDiff(_snapshot_of(other), _snapshot_of(self.source))


def _document(source: Source) -> "Document":
    from workbench.reports.personal import personal_report
    from workbench.reports.team import team_report
    from workbench.snapshots.team import Team

    return team_report(source) if isinstance(source, Team) else personal_report(_snapshot_of(source))


def _snapshot_of(source: Source) -> "Snapshot":
    from workbench.snapshots.frozen import Frozen
    from workbench.snapshots.service import SnapshotsService
    from workbench.snapshots.team import Team

    if isinstance(source, Team):
        raise WorkbenchError("Compare one snapshot with another; this is a team of several.")
    return source.snapshot if isinstance(source, Frozen) else source.feature(SnapshotsService).take(Query()).snapshot
