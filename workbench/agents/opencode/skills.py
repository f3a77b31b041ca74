"""Which skills, commands and subagents OpenCode finds."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from msgspec import UNSET

from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.skills import SHARED, Edits, Found, Root, Skills, Switch, in_project, xml_listing
from workbench.agents.opencode.adapter import config_folder
from workbench.agents.opencode.rules import rules_at
from workbench.files.front_matter import FrontMatter, repaired
from workbench.files.keys import format_key

__all__ = ["FACET"]

_VALUE_WITH_COLON = re.compile(r"^(\w+): *((?![\s\"']|[|>] *$).*:.*)$", re.MULTILINE)
_TABBED_KEY = re.compile(r"^\t+(?=[\w-]+:)", re.MULTILINE)


class OpenCodeSkills(Skills):
    """Found at any depth, in Claude Code's folders too. They load in parallel, so any of one name may win."""

    checked = True
    switch_scopes = ("user", "project")
    clash = "unpredictable"

    def roots(self, scene: Surroundings) -> Iterator[Root]:
        home = scene.home
        no_claude = scene.is_on("OPENCODE_DISABLE_CLAUDE_CODE") or scene.is_on("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")
        borrowed = [SHARED] if no_claude else [SHARED, ".claude/skills"]
        yield from in_project(home, *borrowed, upward=True, deep=True, hidden=True)
        yield from (Root(home.path / name, "user", deep=True, hidden=True) for name in borrowed)
        own = [] if scene.is_on("OPENCODE_DISABLE_PROJECT_CONFIG") else in_project(home, ".opencode", upward=True)
        own += [Root(config_folder(home), "user"), Root(home.path / ".opencode", "user")]
        own += [Root(extra, "custom")] if (extra := home.variable_path("OPENCODE_CONFIG_DIR")) else []
        for each in own:
            for plural in ("s", ""):
                yield Root(each.folder / f"skill{plural}", each.scope, deep=True)
                yield Root(each.folder / f"command{plural}", each.scope, "command", deep=True)
                yield Root(each.folder / f"agent{plural}", each.scope, "subagent", deep=True)
        yield from (Root(home.expand(path), "custom", deep=True) for path in scene.texts("skills.paths"))

    def recover(self, matter: FrontMatter) -> FrontMatter:
        """It reads a value that holds a colon as plain text, allows a tab before a key, and gives up on all else."""
        block = _VALUE_WITH_COLON.sub(r"\1: |-\n  \2", _TABBED_KEY.sub("  ", matter.block))
        return repaired(matter, block) if matter.error else matter

    def name_of(self, found: Found) -> str:
        return found.definition.name or found.place

    def fault(self, found: Found) -> str | None:
        return found.definition.flaw(needs_yaml=False)

    def switched_off(self, scene: Surroundings) -> Callable[[Found], bool]:
        denied = _denial(scene)
        return lambda found: found.root.kind == "skill" and denied(found.name)

    def switch(self, wish: Switch) -> Edits:
        name = wish.skill.name
        if everything := wish.written.setting("permission", ""):
            return [("permission", {"*": everything, "skill": {name: "allow" if wish.on else "deny"}})]
        value = "deny" if not wish.on else "allow" if _denial(wish.merged, but=name)(name) else UNSET
        if for_all := wish.written.setting("permission.skill", ""):
            return [("permission.skill", {"*": for_all, name: value})]
        if wish.on and value is UNSET and name not in wish.written.setting("permission.skill", {}):
            value = "allow"
        # Removed first, so that it is written last and wins.
        return [(format_key(("permission", "skill", name)), each) for each in (UNSET, value)]

    def forget(self, wish: Switch) -> Edits:
        is_named = wish.skill.name in wish.written.setting("permission.skill", {})
        return [(format_key(("permission", "skill", wish.skill.name)), UNSET)] if is_named else []

    def listing(self, scene: Surroundings, listed: list[Found]) -> str:  # noqa: ARG002
        return xml_listing(sorted(listed, key=lambda each: each.name))


def _denial(scene: Surroundings, but: str | None = None) -> Callable[[str], bool]:
    """The last rule that matches decides."""
    rules = [rule for rule in reversed(rules_at(scene.settings)) if rule.concerns("skill") and rule.pattern != but]
    # Only * and ? are wildcards.
    verdicts = [(rule.pattern.replace("[", "[[]"), rule.verdict) for rule in rules]
    return lambda name: next((verdict for pattern, verdict in verdicts if fnmatchcase(name, pattern)), None) == "deny"


FACET = OpenCodeSkills()
