"""Calls about applying the profile, and drift from it."""

from workbench.api.calls import Calls

__all__ = ["DriftCalls"]


class DriftCalls(Calls):
    """Calls about applying the profile, and drift from it."""
