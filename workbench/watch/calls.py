"""Calls about watched files."""

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change
from workbench.watch.records import WatchedFile

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["WatchCalls"]


class WatchCalls(Calls):
    """Keep or undo outside changes. `seen`, from a row of `watched`, refuses a file that has changed again since."""

    def watched(self) -> "DataFrame":
        """Each watched file, with the masked diff and the commit of a change that waits."""
        return tables.frame_of(self.services.watch.watched(), WatchedFile)

    def watch(self, file: str | Path) -> WatchedFile:
        """Keep an approved copy of a settings or Markdown file, starting from how it is now."""
        return self.services.watch.watch(str(file))

    def unwatch(self, file: str | Path) -> None:
        self.services.watch.unwatch(str(file))

    def keep(self, file: str | Path, seen: str | None = None) -> WatchedFile:
        """Approve an outside change. The file itself is not written."""
        return self.services.watch.keep(str(file), seen)

    def restore(self, file: str | Path, seen: str | None = None) -> Change:
        """Undo an outside change, by writing the approved copy back."""
        return self.change([self.services.watch.stage_undo.request(file=str(file), seen=seen)])
