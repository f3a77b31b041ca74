"""Which skills, prompts and subagents Codex finds."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import UNSET

from workbench.agents.codex.adapter import AGENT
from workbench.agents.codex.paths import codex_home
from workbench.agents.facets.instructions import Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.facets.skills import SHARED, Edits, Found, Root, Skills, Switch, in_project, of_plugins
from workbench.errors import FileError
from workbench.files import disk
from workbench.files.front_matter import FrontMatter, quoted, repaired

__all__ = ["FACET"]

_SWITCHES = "skills.config"
_NEEDS_QUOTES = re.compile(r"^(?P<key>[^:\n]+): +(?P<value>[\[{@`].*|[^\s\"'|>].*:[ \t].*)$", re.MULTILINE)
_EXPLICIT_ONLY = re.compile(r"^[ \t]+allow_implicit_invocation:\s*false\b", re.MULTILINE)


class CodexSkills(Skills):
    """Found at any depth, even in an untrusted project. Two of one name are both listed."""

    checked = True
    switch_scopes = ("user",)
    clash = "all"

    def roots(self, scene: Surroundings) -> Iterator[Root]:
        home, own = scene.home, codex_home(scene.home)
        yield from in_project(home, ".codex/skills", SHARED, upward=True, deep=True)
        yield Root(own / "skills", "user", deep=True)
        yield Root(home.path / SHARED, "user", deep=True)
        if system := home.system(linux="etc/codex", macos="etc/codex", windows="ProgramData/OpenAI/Codex"):
            yield Root(system / "skills", "managed", deep=True)
        yield Root(own / "skills/.system", "built-in")
        yield from of_plugins(active_plugins(AGENT, home, scene.settings), deep=True)
        yield Root(
            own / "prompts", "user", "prompt", skipped="Current releases of Codex take skills instead of prompts."
        )
        yield from in_project(home, ".codex/agents", kind="subagent", suffix=".toml")
        yield Root(own / "agents", "user", "subagent", ".toml")

    def recover(self, matter: FrontMatter) -> FrontMatter:
        """It quotes a value that holds a colon or starts with a bracket, and gives up on any other error."""
        repeats_its_own = any(f"\n{matter.block}".count(f"\n{key}:") > 1 for key in ("name", "description"))
        block = _NEEDS_QUOTES.sub(quoted, matter.block)
        return repaired(matter, block, takes_repeats=not repeats_its_own) if matter.error else matter

    def name_of(self, found: Found) -> str:
        return f"{found.root.plugin.partition('@')[0]}:{found.label}" if found.root.plugin else found.label

    def fault(self, found: Found) -> str | None:
        if found.definition.text.startswith("\ufeff"):
            return "It starts with a byte-order mark."
        return found.definition.flaw(needs_name=False, needs_yaml=False)

    def is_on_request(self, scene: Surroundings, found: Found) -> bool:
        policy = found.path.removesuffix("SKILL.md") + "agents/openai.yaml"
        if found.root.kind == "skill" and os.access(policy, os.R_OK):
            with suppress(FileError):
                return bool(_EXPLICIT_ONLY.search(disk.read_text(Path(policy)) or ""))
        return super().is_on_request(scene, found)

    def switched_off(self, scene: Surroundings) -> Callable[[Found], bool]:
        said = {_target(scene, each): (order, each.get("enabled")) for order, each in enumerate(_entries(scene))}
        return lambda found: max(said.get(key, (-1, True)) for key in (found.definition.file, found.name))[1] is False

    def switch(self, wish: Switch) -> Edits:
        skill = wish.skill
        kept = [
            e for e in _entries(wish.written) if _target(wish.written, e) not in {skill.definition.file, skill.name}
        ]
        return [(_SWITCHES, (kept if wish.on else [*kept, {"path": skill.path, "enabled": False}]) or UNSET)]

    def listing(self, scene: Surroundings, listed: list[Found]) -> str:
        is_short = scene.setting("features.omit_skill_descriptions", default=True)
        roots = {root: f"r{number}" for number, root in enumerate(dict.fromkeys(each.root for each in listed))}
        lines = (
            f"- {each.name}: {'' if is_short else each.definition.description + ' '}"
            f"(file: {roots[each.root]}/{each.place}/SKILL.md)"
            for each in listed
        )
        table = (f"- `{short}` = `{root.folder}`" for root, short in roots.items())
        return "\n".join(["### Skill roots", *table, "### Available skills", *lines])


def _entries(scene: Surroundings) -> list[dict[str, Any]]:
    return [each for each in scene.setting(_SWITCHES, []) if isinstance(each, dict)]


def _target(scene: Surroundings, entry: dict[str, Any]) -> str:
    return (
        os.path.realpath(scene.home.expand(str(entry["path"]).replace("\0", "")))
        if "path" in entry
        else str(entry.get("name"))
    )


FACET = CodexSkills()
