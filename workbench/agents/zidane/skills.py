"""Which skills Zidane finds."""

from collections.abc import Callable, Iterator

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.facets.skills import SHARED, Edits, Found, Root, Skills, Switch, in_project, of_plugins
from workbench.agents.zidane.adapter import AGENT

__all__ = ["FACET"]

_ENABLED = "enabledSkills"


class ZidaneSkills(Skills):
    """Its switch is a list of the skills that are on; without the list, all are."""

    switch_scopes = ("user", "project")
    switch_note = (
        "Zidane keeps a list of the skills that are on, so one added by hand later is off until you switch it on."
    )

    def roots(self, scene: Surroundings) -> Iterator[Root]:
        home = scene.home
        yield from in_project(home, SHARED, ".zidane/skills")
        yield from (Root(home.path / name, "user") for name in (SHARED, ".zidane/skills"))
        if scene.setting("importForeignConfigs", default=False):
            yield from in_project(home, ".claude/skills", ".codex/skills", ".pi/skills")
            yield from (Root(home.path / owner / "skills", "user") for owner in (".claude", ".codex", ".pi/agent"))
        if scene.setting("importRulerConfigs", default=True):
            yield from in_project(home, ".ruler/skills")
        yield from of_plugins(active_plugins(AGENT, home, scene.settings))

    def switched_off(self, scene: Surroundings) -> Callable[[Found], bool]:
        names = scene.settings.get(_ENABLED)
        listed = {*scene.texts(_ENABLED)}
        return lambda found: isinstance(names, list) and not found.root.plugin and found.name not in listed

    def can_switch(self, found: Found) -> bool:
        return not found.root.plugin

    def switch(self, wish: Switch) -> Edits:
        kept = [name for name in wish.merged.setting(_ENABLED, wish.names) if name != wish.skill.name]
        return [(_ENABLED, kept + [wish.skill.name] * wish.on)]


FACET = ZidaneSkills()
