"""The Python calls for spending limits."""

from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["LimitCalls"]


class LimitCalls(Calls):
    """These calls set spending limits and hold agents to them."""

    def limits(self) -> "DataFrame":
        """Each limit in effect in this project, with what today has used and left of the daily ones."""
        from workbench.limits.records import Limit

        return tables.frame_of(self.services.limits.standing().limits, Limit)

    def set_limits(self, scope: str = "user", **limits: float | None) -> Change:
        """Set limits by name, as `cost_per_day=20`; None is no limit. A project can only lower yours."""
        return self.change([self.services.limits.stage_set.request(limits, scope)])

    def enforcement(self) -> "DataFrame":
        """For each agent with hooks: whether it is held to the limits, and if not, why."""
        from workbench.limits.records import Enforcement

        return tables.frame_of(self.services.limits.enforcement(), Enforcement)

    def enforce_limits(self, agent: str) -> Change:
        """Add the guard to an agent, beside your own hooks."""
        return self.change([self.services.limits.stage_enforce.request(agent)])

    def release_limits(self, agent: str) -> Change:
        """Remove what `enforce_limits` added."""
        return self.change([self.services.limits.stage_release.request(agent)])

    def stopped(self) -> "DataFrame":
        """The conversations that a limit stopped in the last 30 days, newest first."""
        from workbench.limits.records import Stop

        return tables.frame_of(self.services.limits.standing().stopped, Stop)
