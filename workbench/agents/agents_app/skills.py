"""Which skills the Agents app hands to its runtimes."""

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Root, Skills, in_project

__all__ = ["FACET"]


class AgentsAppSkills(Skills):
    """The Agents app takes the shared folders, and links yours into the runtimes that do not read them."""

    def roots(self, surroundings: Surroundings) -> list[Root]:
        return [*in_project(surroundings.home, SHARED), Root(surroundings.home.path / SHARED, "user")]


FACET = AgentsAppSkills()
