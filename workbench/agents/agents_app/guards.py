"""The limits that the Agents app keeps by itself."""

from workbench.agents.facets.guards import Limiting

__all__ = ["FACET"]


class AgentsAppLimits(Limiting):
    """The Agents app has no hooks, and holds its own agents to these limits."""

    own_limits = ("perAgent", "daily", "perAgentTokens", "dailyTokens", "total")
    workflow_cap = "total"


FACET = AgentsAppLimits()
