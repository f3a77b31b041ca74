"""Calls about watched files."""

from workbench.api.calls import Calls

__all__ = ["WatchCalls"]


class WatchCalls(Calls):
    """Calls about watched files."""
