"""Conversations."""

from workbench.api.calls import Calls

__all__ = ["ConversationCalls"]


class ConversationCalls(Calls):
    """Conversations."""
