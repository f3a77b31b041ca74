"""The agents that have something to say to one of these features."""

from typing import TypeVar

from workbench.agents import all_agents
from workbench.agents.contract import Agent, Facet

__all__ = ["agents_with"]

AnyFacet = TypeVar("AnyFacet", bound=Facet)


def agents_with(kind: type[AnyFacet]) -> list[tuple[Agent, AnyFacet]]:
    return [(agent, facet) for agent in all_agents() if (facet := agent.facet(kind))]
