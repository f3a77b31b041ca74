"""Remote hosts."""

from workbench.api.calls import Calls

__all__ = ["HostCalls"]


class HostCalls(Calls):
    """Remote hosts."""
