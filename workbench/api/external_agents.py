"""External agents."""

from workbench.api.calls import Calls

__all__ = ["ExternalAgentCalls"]


class ExternalAgentCalls(Calls):
    """External agents."""
