"""Shared resources."""

from workbench.api.calls import Calls

__all__ = ["ResourceCalls"]


class ResourceCalls(Calls):
    """Shared resources."""
