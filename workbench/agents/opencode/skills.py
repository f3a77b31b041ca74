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
    """OpenCode finds skills at any depth, Claude Code's too. They load in parallel, so any of one name may win."""

    checked = True
    switch_scopes = ("user", "project")
    clash = "unpredictable"

    def roots(self, surroundings: Surroundings) -> Iterator[Root]:
        home, is_on = surroundings.home, surroundings.is_on
        no_claude = any(map(is_on, ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")))
        borrowed = [SHARED] if no_claude else [SHARED, ".claude/skills"]
        yield from in_project(home, *borrowed, upward=True, deep=True, hidden=True)
        yield from (Root(home.path / name, "user", deep=True, hidden=True) for name in borrowed)
        own = [] if is_on("OPENCODE_DISABLE_PROJECT_CONFIG") else in_project(home, ".opencode", upward=True)
        own += [Root(config_folder(home), "user"), Root(home.path / ".opencode", "user")]
        own += [Root(extra, "custom")] if (extra := home.variable_path("OPENCODE_CONFIG_DIR")) else []
        for root in own:
            for plural in ("s", ""):
                yield Root(root.folder / f"skill{plural}", root.scope, deep=True)
                yield Root(root.folder / f"command{plural}", root.scope, "command", deep=True)
                yield Root(root.folder / f"agent{plural}", root.scope, "subagent", deep=True)
        yield from (Root(home.expand(path), "custom", deep=True) for path in surroundings.texts("skills.paths"))

    def recover(self, matter: FrontMatter) -> FrontMatter:
        """Take a value with a colon as text and allow a tab before a key, as OpenCode does. All else fails."""
        block = _VALUE_WITH_COLON.sub(r"\1: |-\n  \2", _TABBED_KEY.sub("  ", matter.block))
        return repaired(matter, block) if matter.error else matter

    def name_of(self, found: Found) -> str:
        return found.definition.name or found.place

    def fault(self, found: Found) -> str | None:
        return found.definition.flaw(needs_yaml=False)

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        denied = _denial(surroundings)
        return lambda found: found.root.kind == "skill" and denied(found.name)

    def switch(self, request: Switch) -> Edits:
        name = request.skill.name
        if everything := request.written.setting("permission", ""):
            return [("permission", {"*": everything, "skill": {name: "allow" if request.on else "deny"}})]
        value = "deny" if not request.on else "allow" if _denial(request.merged, but=name)(name) else UNSET
        if for_all := request.written.setting("permission.skill", ""):
            return [("permission.skill", {"*": for_all, name: value})]
        if request.on and value is UNSET and name not in request.written.setting("permission.skill", {}):
            value = "allow"
        # Removed first, so that it is written last and wins.
        return [(format_key(("permission", "skill", name)), written) for written in (UNSET, value)]

    def forget(self, request: Switch) -> Edits:
        is_named = request.skill.name in request.written.setting("permission.skill", {})
        return [(format_key(("permission", "skill", request.skill.name)), UNSET)] if is_named else []

    def listing(self, surroundings: Surroundings, listed: list[Found]) -> str:  # noqa: ARG002
        return xml_listing(sorted(listed, key=lambda found: found.name))


def _denial(surroundings: Surroundings, but: str | None = None) -> Callable[[str], bool]:
    """Give a test of whether a skill is denied, for which the last rule that matches decides."""
    rules = [rule for rule in rules_at(surroundings.settings) if rule.concerns("skill") and rule.pattern != but]
    # Only * and ? are wildcards.
    verdicts = [(rule.pattern.replace("[", "[[]"), rule.verdict) for rule in reversed(rules)]
    return lambda name: next((verdict for pattern, verdict in verdicts if fnmatchcase(name, pattern)), None) == "deny"


FACET = OpenCodeSkills()
