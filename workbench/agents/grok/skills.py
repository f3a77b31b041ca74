"""Which skills Grok finds, by its documentation."""

from collections.abc import Callable

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Found, Root, Skills, in_project
from workbench.agents.grok.adapter import config_folder

__all__ = ["FACET"]


class GrokSkills(Skills):
    """The working folder's beat the repository's, which beat yours."""

    def roots(self, scene: Surroundings) -> list[Root]:
        home, borrowed = scene.home, (SHARED, ".claude/skills", ".cursor/skills")
        return [
            *in_project(home, ".grok/skills", *borrowed, upward=True),
            Root(config_folder(home) / "skills", "user"),
            *(Root(home.path / name, "user") for name in borrowed),
            *(Root(home.expand(path), "custom", deep=True) for path in scene.texts("skills.paths")),
        ]

    def switched_off(self, scene: Surroundings) -> Callable[[Found], bool]:
        names = scene.setting("skills.disabled", [])
        ignored = tuple(f"{scene.home.expand(path)}/" for path in scene.texts("skills.ignore"))
        return lambda found: found.name in names or found.path.startswith(ignored)


FACET = GrokSkills()
