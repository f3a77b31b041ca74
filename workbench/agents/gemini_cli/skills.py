"""Which skills, commands and subagents Gemini CLI finds."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.facets.skills import SHARED, Edits, Found, Root, Skills, Switch, of_plugins, xml_listing
from workbench.agents.gemini_cli.adapter import AGENT
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.files.front_matter import FrontMatter, by_line
from workbench.files.workspace import Workspace

__all__ = ["FACET"]

_DISABLED = "skills.disabled"


class GeminiCliSkills(Skills):
    """A project's are found only in the working folder itself, and only if it is trusted."""

    checked = True
    switch_scopes = ("user", "project")

    def roots(self, scene: Surroundings) -> Iterator[Root]:
        home, own = scene.home, gemini_folder(scene.home)
        untrusted = next((f"{e.skipped}." for e in AGENT.layers(home, Workspace()) if e.preferred and e.skipped), None)
        places = [("project", home.cwd, untrusted)] * home.has_project + [("user", own.parent, None)]
        for scope, folder, skipped in places:
            yield Root(folder / SHARED, scope, skipped=skipped)
            yield Root(folder / ".gemini/skills", scope, skipped=skipped)
            yield Root(folder / ".gemini/commands", scope, "command", ".toml", deep=True, skipped=skipped)
            yield Root(folder / ".gemini/agents", scope, "subagent", skipped=skipped)
        yield from of_plugins(active_plugins(AGENT, home, scene.settings))

    def recover(self, matter: FrontMatter) -> FrontMatter:
        return replace(matter, fields=by_line(matter.block))

    def name_of(self, found: Found) -> str:
        return found.place.replace("/", ":") if found.root.kind == "command" else found.label

    def fault(self, found: Found) -> str | None:
        return found.definition.flaw(needs_yaml=False)

    def switched_off(self, scene: Surroundings) -> Callable[[Found], bool]:
        names = {str(name).lower() for name in scene.setting(_DISABLED, [])}
        any_on = scene.setting("skills.enabled", default=True)
        return lambda found: found.root.kind == "skill" and (not any_on or found.name.lower() in names)

    def switch(self, wish: Switch) -> Edits:
        return wish.in_list(_DISABLED)

    def listing(self, scene: Surroundings, listed: list[Found]) -> str:  # noqa: ARG002
        return xml_listing(listed)


FACET = GeminiCliSkills()
