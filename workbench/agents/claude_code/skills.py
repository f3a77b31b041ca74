"""Which skills, commands and subagents Claude Code finds."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import UNSET

from workbench.agents.claude_code import AGENT
from workbench.agents.claude_code.paths import config_folder, managed_folder
from workbench.agents.instructions import Scene
from workbench.agents.plugins import active_plugins
from workbench.agents.skills import Found, Root, Skills, Switch, in_project, of_plugins
from workbench.files.keys import format_key

__all__ = ["FACET"]

_OVERRIDES = "skillOverrides"
_LONGEST_DESCRIPTION = 1536
_LONGEST_FIRST_LINE = 100


class ClaudeCodeSkills(Skills):
    """The folder names a skill, any text will do for one, and commands are listed with the skills."""

    checked = True
    commands_are_skills = True
    switch_scopes = ("user", "project", "local")

    def roots(self, scene: Scene) -> Iterator[Root]:
        home, own = scene.home, config_folder(scene.home)
        plugins = active_plugins(AGENT, home, scene.settings)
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

    def name_of(self, found: Found) -> str:
        name = found.label if found.root.kind == "subagent" else found.place.replace("/", ":")
        return f"{found.root.plugin.partition('@')[0]}:{name}" if found.root.plugin else name

    def description_of(self, found: Found) -> str:
        matter = found.definition.matter
        said = (
            found.definition.description or matter.body.strip().partition("\n")[0].strip("# \r")[:_LONGEST_FIRST_LINE]
        )
        when = matter.fields.get("when_to_use")
        return f"{said} - {when}" if isinstance(when, str) else said

    def fault(self, found: Found) -> str | None:  # noqa: ARG002
        return None

    def is_on_request(self, scene: Scene, found: Found) -> bool:
        return found.definition.is_manual or _override(scene, found) == "user-invocable-only"

    def switched_off(self, scene: Scene) -> Callable[[Found], bool]:
        return lambda found: _override(scene, found) == "off"

    def can_switch(self, found: Found) -> bool:
        return _takes_override(found)

    def switch(self, wish: Switch) -> dict[str, Any]:
        is_off_here = _override(wish.written, wish.skill) == "off"
        return {format_key((_OVERRIDES, wish.skill.name)): "off" if not wish.on else UNSET if is_off_here else "on"}

    def listing(self, scene: Scene, listed: list[Found]) -> str:
        longest = scene.setting("skillListingMaxDescChars", _LONGEST_DESCRIPTION)

        def line(each: Found) -> str:
            other = each.definition.name not in {"", each.name, each.stem} and each.root.kind == "skill"
            start = f"- {each.name} ({each.definition.name})" if other else f"- {each.name}"
            return start if _override(scene, each) == "name-only" else f"{start}: {self.description_of(each)[:longest]}"

        return "\n".join(map(line, listed))


def _takes_override(found: Found) -> bool:
    return not found.root.plugin and found.root.kind != "subagent"


def _override(scene: Scene, found: Found) -> object:
    overrides = scene.settings.get(_OVERRIDES)
    return overrides.get(found.name) if isinstance(overrides, dict) and _takes_override(found) else None


FACET = ClaudeCodeSkills()
