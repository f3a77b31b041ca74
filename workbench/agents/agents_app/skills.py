"""Which skills the Agents app hands to its runtimes."""

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Root, Skills, in_project

__all__ = ["FACET"]


class AgentsAppSkills(Skills):
    """The shared folders. It links yours into the runtimes that do not read them."""

    def roots(self, scene: Surroundings) -> list[Root]:
        return [*in_project(scene.home, SHARED), Root(scene.home.path / SHARED, "user")]


FACET = AgentsAppSkills()
