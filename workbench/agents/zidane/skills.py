"""Which skills Zidane finds."""

from collections.abc import Callable, Iterator

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.facets.skills import SHARED, Edits, Found, Root, Skills, Switch, in_project, of_plugins
from workbench.agents.zidane.adapter import AGENT

__all__ = ["FACET"]

_ENABLED = "enabledSkills"


class ZidaneSkills(Skills):
    """Zidane switches skills by a list of those that are on; without the list, all are."""

    switch_scopes = ("user", "project")
    switch_note = (
        "Zidane keeps a list of the skills that are on, so one added by hand later is off until you switch it on."
    )

    def roots(self, surroundings: Surroundings) -> Iterator[Root]:
        home = surroundings.home
        yield from in_project(home, SHARED, ".zidane/skills")
        yield from (Root(home.path / name, "user") for name in (SHARED, ".zidane/skills"))
        if surroundings.setting("importForeignConfigs", default=False):
            yield from in_project(home, ".claude/skills", ".codex/skills", ".pi/skills")
            yield from (Root(home.path / owner / "skills", "user") for owner in (".claude", ".codex", ".pi/agent"))
        if surroundings.setting("importRulerConfigs", default=True):
            yield from in_project(home, ".ruler/skills")
        yield from of_plugins(active_plugins(AGENT, home, surroundings.settings))

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        names = surroundings.settings.get(_ENABLED)
        listed = {*surroundings.texts(_ENABLED)}
        return lambda found: isinstance(names, list) and not found.root.plugin and found.name not in listed

    def can_switch(self, found: Found) -> bool:
        return not found.root.plugin

    def switch(self, request: Switch) -> Edits:
        kept = [name for name in request.merged.setting(_ENABLED, request.names) if name != request.skill.name]
        return [(_ENABLED, [*kept, request.skill.name] if request.on else kept)]


FACET = ZidaneSkills()
