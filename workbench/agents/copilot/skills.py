"""Which skills and subagents Copilot finds, by its documentation."""

from collections.abc import Callable

from workbench.agents.copilot.adapter import config_folder
from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Found, Root, Skills, in_project

__all__ = ["FACET"]


class CopilotSkills(Skills):
    """Copilot prefers a project's skills to yours."""

    def roots(self, surroundings: Surroundings) -> list[Root]:
        home, own = surroundings.home, config_folder(surroundings.home)
        return [
            *in_project(home, ".github/skills", ".claude/skills", SHARED),
            *(Root(folder, "user") for folder in (own / "skills", home.path / SHARED, home.path / ".claude/skills")),
            Root(own / "agents", "user", "subagent", ".agent.md"),
        ]

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        names = surroundings.setting("disabledSkills", [])
        return lambda found: found.root.kind == "skill" and found.name in names


FACET = CopilotSkills()
