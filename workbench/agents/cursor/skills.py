"""Which skills Cursor finds, by its documentation."""

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Root, Skills, in_project

__all__ = ["FACET"]


class CursorSkills(Skills):
    """Cursor searches its own folders, the shared ones, and those of two other agents."""

    def roots(self, surroundings: Surroundings) -> list[Root]:
        home, names = surroundings.home, (".cursor/skills", SHARED, ".claude/skills", ".codex/skills")
        return [*in_project(home, *names), *(Root(home.path / name, "user") for name in names)]


FACET = CursorSkills()
