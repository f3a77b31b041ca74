"""Spending limits."""

from workbench.api.calls import Calls

__all__ = ["LimitCalls"]


class LimitCalls(Calls):
    """Spending limits."""
