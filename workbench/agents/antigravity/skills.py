"""Which skills Antigravity finds, by its documentation and reports."""

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Root, Skills, in_project

__all__ = ["FACET"]


class AntigravitySkills(Skills):
    """Antigravity reads a project's shared folder of skills, but not yours."""

    def roots(self, surroundings: Surroundings) -> list[Root]:
        home, names = surroundings.home, ("config/skills", "skills", "antigravity-cli/skills")
        return [*in_project(home, SHARED), *(Root(home.path / ".gemini" / name, "user") for name in names)]


FACET = AntigravitySkills()
