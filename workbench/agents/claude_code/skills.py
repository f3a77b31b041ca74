"""Which skills, commands and subagents Claude Code finds."""

import re
from collections.abc import Callable, Iterator

from msgspec import UNSET

from workbench.agents.claude_code.adapter import AGENT
from workbench.agents.claude_code.front_matter import recovered
from workbench.agents.claude_code.paths import config_folder, managed_folder
from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.facets.skills import Edits, Found, Root, Skills, Switch, in_project, of_plugins
from workbench.files.front_matter import FrontMatter
from workbench.files.keys import format_key

__all__ = ["FACET"]

_OVERRIDES = "skillOverrides"
_LONGEST_DESCRIPTION = 1536
_LONGEST_FIRST_LINE = 100
# In characters, as measured in the program's requests.
_SMALL_WINDOW, _LARGE_WINDOW, _BUILT_IN_CHARACTERS = 800_000, 3_000_000, 6_200
_SMALL_MODELS = re.compile(r"haiku|claude-3|-4(?:-[0-5])?(?:-\d{8})?$")


class ClaudeCodeSkills(Skills):
    """Claude Code names a skill for its folder, takes any text as one, and lists commands with the skills."""

    checked = True
    commands_are_skills = True
    switch_scopes = ("user", "project", "local")

    def roots(self, surroundings: Surroundings) -> Iterator[Root]:
        home, own = surroundings.home, config_folder(surroundings.home)
        plugins = active_plugins(AGENT, home, surroundings.settings)
        if managed := managed_folder(home):
            yield Root(managed / ".claude/skills", "managed")
        yield Root(own / "skills", "user")
        yield from in_project(home, ".claude/skills", upward=True)
        yield Root(own / "commands", "user", "command", deep=True)
        yield from in_project(home, ".claude/commands", upward=True, kind="command", deep=True)
        yield from of_plugins(plugins)
        yield from in_project(home, ".claude/agents", upward=True, kind="subagent", deep=True)
        yield Root(own / "agents", "user", "subagent", deep=True)
        for plugin in plugins:
            if plugin.folder:
                yield Root(plugin.folder / "commands", "plugin", "command", deep=True, plugin=plugin.name)
                yield Root(plugin.folder / "agents", "plugin", "subagent", deep=True, plugin=plugin.name)

    def recover(self, matter: FrontMatter) -> FrontMatter:
        return recovered(matter)

    def name_of(self, found: Found) -> str:
        name = found.label if found.root.kind == "subagent" else found.place.replace("/", ":")
        return f"{found.root.plugin.partition('@')[0]}:{name}" if found.root.plugin else name

    def description_of(self, found: Found) -> str:
        matter = found.definition.matter
        first_line = matter.body.strip().partition("\n")[0].strip("# \r")
        said = found.definition.description or first_line[:_LONGEST_FIRST_LINE]
        when = matter.fields.get("when_to_use")
        return f"{said} - {when}" if isinstance(when, str) else said

    def fault(self, found: Found) -> str | None:  # noqa: ARG002
        return None

    def is_on_request(self, surroundings: Surroundings, found: Found) -> bool:
        definition = found.definition
        # The body's first line does not do for a plugin's.
        is_described = definition.description or definition.matter.fields.get("when_to_use")
        if found.root.plugin and found.root.kind != "subagent" and not is_described:
            return True
        return definition.is_manual or _override(surroundings, found) == "user-invocable-only"

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        return lambda found: _override(surroundings, found) == "off"

    def can_switch(self, found: Found) -> bool:
        return _takes_override(found)

    def switch(self, request: Switch) -> Edits:
        is_off_here = _override(request.written, request.skill) == "off"
        when_on = UNSET if is_off_here else "on"
        return [(format_key((_OVERRIDES, request.skill.name)), when_on if request.on else "off")]

    def listing(self, surroundings: Surroundings, listed: list[Found]) -> str:
        longest = surroundings.setting("skillListingMaxDescChars", _LONGEST_DESCRIPTION)
        lines = [_name_line(found) for found in listed]
        # Every name is sent; descriptions only while there is room.
        room = _budget(surroundings) - sum(len(line) + 1 for line in lines)
        for index, found in enumerate(listed):
            description = f": {self.description_of(found)[:longest]}"
            if len(description) <= room and _override(surroundings, found) != "name-only":
                lines[index] += description
                room -= len(description)
        return "\n".join(lines)


def _name_line(found: Found) -> str:
    has_own_label = found.root.kind == "skill" and found.label != found.stem
    return f"- {found.name} ({found.label})" if has_own_label else f"- {found.name}"


def _budget(surroundings: Surroundings) -> float:
    """Give the listing's room in characters: a share of the context window, less what the built-in skills take."""
    model = surroundings.setting("model", "")
    window = _SMALL_WINDOW if _SMALL_MODELS.search(model) and "[1m]" not in model else _LARGE_WINDOW
    built_in = 0 if surroundings.setting("disableBundledSkills", default=False) else _BUILT_IN_CHARACTERS
    return float(window * surroundings.setting("skillListingBudgetFraction", 0.01) - built_in)


def _takes_override(found: Found) -> bool:
    return not found.root.plugin and found.root.kind != "subagent"


def _override(surroundings: Surroundings, found: Found) -> object:
    overrides = surroundings.settings.get(_OVERRIDES)
    return overrides.get(found.name) if isinstance(overrides, dict) and _takes_override(found) else None


FACET = ClaudeCodeSkills()
