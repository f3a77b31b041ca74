"""Which skills Grok finds, by its documentation."""

from collections.abc import Callable

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Found, Root, Skills, in_project
from workbench.agents.grok.adapter import config_folder

__all__ = ["FACET"]


class GrokSkills(Skills):
    """Grok prefers the working folder's skills to the repository's, and those to yours."""

    def roots(self, surroundings: Surroundings) -> list[Root]:
        home, borrowed = surroundings.home, (SHARED, ".claude/skills", ".cursor/skills")
        return [
            *in_project(home, ".grok/skills", *borrowed, upward=True),
            Root(config_folder(home) / "skills", "user"),
            *(Root(home.path / name, "user") for name in borrowed),
            *(Root(home.expand(path), "custom", deep=True) for path in surroundings.texts("skills.paths")),
        ]

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        names = surroundings.setting("skills.disabled", [])
        ignored = tuple(f"{surroundings.home.expand(path)}/" for path in surroundings.texts("skills.ignore"))
        return lambda found: found.name in names or found.path.startswith(ignored)


FACET = GrokSkills()
