"""What every group of the Workbench's calls can rely on."""

from collections.abc import Iterable

from workbench.core.change import Change, Request
from workbench.core.source import Source

__all__ = ["Calls"]


class Calls:
    """A group only delegates to the source, and turns its answers into DataFrames and Changes."""

    source: Source

    def change(self, requests: Iterable[Request]) -> Change:
        """Several edits, to any files, as one Change. Nothing is written until it is applied."""
        return Change(self.source.plan([*requests]), self.source.apply)
