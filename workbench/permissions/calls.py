"""Calls about permission rules and safelists."""

from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.permissions.records import Verdict

__all__ = ["PermissionCalls"]


class PermissionCalls(Calls):
    """Calls about permission rules and safelists."""

    def verdict(self, agent: str, text: str, tool: str | None = None) -> "Verdict":
        """Whether an agent would allow, ask about or deny a shell command, or another tool's input. Nothing runs."""
        return self.services.permissions.verdict(agent, text, tool)

    def tool_profiles(self) -> "DataFrame":
        from workbench.agents.facets.permissions import ToolProfile

        return tables.frame_of(self.services.permissions.profiles(), ToolProfile)

    def safelist(self, agent: str | None = None) -> "DataFrame":
        """What runs unasked, for the user and in every known project."""
        from workbench.permissions.safelists import SafelistEntry

        return tables.frame_of(self.services.permissions.safelist(agent), SafelistEntry)

    def revoke(self, *entries: str) -> Change:
        """Take entries off their safelists, by the `id` that `safelist` gives."""
        return self.change(map(self.services.permissions.revocation, dict.fromkeys(entries)))
