"""Providers and their keys."""

from workbench.api.calls import Calls

__all__ = ["AccountCalls"]


class AccountCalls(Calls):
    """Providers and their keys."""
