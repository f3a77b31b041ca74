"""Models."""

from workbench.api.calls import Calls

__all__ = ["ModelCalls"]


class ModelCalls(Calls):
    """Models."""
