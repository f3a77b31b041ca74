"""Calls about shared resources."""

from typing import TYPE_CHECKING, Any

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change
from workbench.errors import WorkbenchError
from workbench.resources.records import Lease, Resource, Survey

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["ResourceCalls"]


class ResourceCalls(Calls):
    """Calls about shared resources; with `agent`, about those that this agent keeps by itself."""

    def resources(self) -> "DataFrame":
        """Each resource, declared or found on this computer, with how many hold it and how many wait."""
        survey = self.services.resources.survey()
        return _table(survey.resources, Resource, survey).astype({"held": "Int64", "waiting": "Int64"})

    def leases(self) -> "DataFrame":
        """Holders and waiters, in order of arrival."""
        survey = self.services.resources.survey()
        return _table(survey.leases, Lease, survey).astype({"position": "Int64"})

    def declare_resource(self, name: str, *, agent: str | None = None, new: bool = False, **fields: Any) -> Change:
        """Declare or edit one: `description`, `holders`, `usual_minutes`, `longest_minutes` (None for the default).

        With `new`, a name that is already declared is refused.
        """
        return self.change([self.services.resources.stage_declare.request(name, fields, agent, new=new)])

    def remove_resource(self, name: str, *, agent: str | None = None) -> Change:
        """Remove a declared resource. Those who hold it may finish."""
        return self.change([self.services.resources.stage_remove.request(name, agent)])

    def end_lease(self, ticket: str) -> Lease:
        """End a lease, or take a waiter out of the line."""
        return self.services.resources.end(ticket)

    def connect_resources(self, *agents: str) -> Change:
        """Add the MCP server through which agents take turns: to these, or to all that are here."""
        return self.change([self.services.resources.stage_connect.request(agents=[*agents])])


def _table(rows: list[Any], kind: type[Any], survey: Survey) -> "DataFrame":
    """Make a table, with unreadable files named in `attrs["notes"]`. They raise if there is nothing else to show."""
    if survey.problems and not rows:
        raise WorkbenchError(survey.problems[0])
    frame = tables.frame_of(rows, kind)
    frame.attrs["notes"] = survey.problems
    return frame
