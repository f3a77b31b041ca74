"""Which skills Antigravity finds, by its documentation and reports."""

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Root, Skills, in_project

__all__ = ["FACET"]


class AntigravitySkills(Skills):
    """It reads a project's shared folder, but not yours."""

    def roots(self, scene: Surroundings) -> list[Root]:
        own = (scene.home.path / ".gemini" / name for name in ("config/skills", "skills", "antigravity-cli/skills"))
        return [*in_project(scene.home, SHARED), *(Root(folder, "user") for folder in own)]


FACET = AntigravitySkills()
