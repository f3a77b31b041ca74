"""Which skills, commands and subagents Gemini CLI finds."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.facets.skills import SHARED, Edits, Found, Root, Skills, Switch, of_plugins, xml_listing
from workbench.agents.gemini_cli.adapter import AGENT, why_untrusted
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.files.front_matter import FrontMatter, by_line

__all__ = ["FACET"]

_DISABLED = "skills.disabled"


class GeminiCliSkills(Skills):
    """Gemini CLI finds a project's skills only in the working folder itself, and only if it is trusted."""

    checked = True
    switch_scopes = ("user", "project")

    def roots(self, surroundings: Surroundings) -> Iterator[Root]:
        home, own = surroundings.home, gemini_folder(surroundings.home)
        project = [("project", home.cwd, why_untrusted(home))] if home.has_project else []
        for scope, folder, skipped in [*project, ("user", own.parent, None)]:
            yield Root(folder / SHARED, scope, skipped=skipped)
            yield Root(folder / ".gemini/skills", scope, skipped=skipped)
            yield Root(folder / ".gemini/commands", scope, "command", ".toml", deep=True, skipped=skipped)
            yield Root(folder / ".gemini/agents", scope, "subagent", skipped=skipped)
        yield from of_plugins(active_plugins(AGENT, home, surroundings.settings))

    def recover(self, matter: FrontMatter) -> FrontMatter:
        return replace(matter, fields=by_line(matter.block))

    def name_of(self, found: Found) -> str:
        return found.place.replace("/", ":") if found.root.kind == "command" else found.label

    def fault(self, found: Found) -> str | None:
        return found.definition.flaw(needs_yaml=False)

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        names = {str(name).lower() for name in surroundings.setting(_DISABLED, [])}
        any_on = surroundings.setting("skills.enabled", default=True)
        return lambda found: found.root.kind == "skill" and (not any_on or found.name.lower() in names)

    def switch(self, request: Switch) -> Edits:
        return request.in_list(_DISABLED)

    def listing(self, surroundings: Surroundings, listed: list[Found]) -> str:  # noqa: ARG002
        return xml_listing(listed)


FACET = GeminiCliSkills()
