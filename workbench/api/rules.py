"""Calls about keybindings, permission rules and safelists."""

from workbench.api.calls import Calls

__all__ = ["RulesCalls"]


class RulesCalls(Calls):
    """Calls about keybindings, permission rules and safelists."""
