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
from workbench.agents.codex.requirements import system_folder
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
    """Codex finds skills at any depth, even in an untrusted project, and lists both of two with one name."""

    checked = True
    switch_scopes = ("user",)
    clash = "all"

    def roots(self, surroundings: Surroundings) -> Iterator[Root]:
        home, own = surroundings.home, codex_home(surroundings.home)
        yield from in_project(home, ".codex/skills", SHARED, upward=True, deep=True)
        yield Root(own / "skills", "user", deep=True)
        yield Root(home.path / SHARED, "user", deep=True)
        if system := system_folder(home):
            yield Root(system / "skills", "managed", deep=True)
        yield Root(own / "skills/.system", "built-in")
        yield from of_plugins(active_plugins(AGENT, home, surroundings.settings), deep=True)
        retired = "Current releases of Codex take skills instead of prompts."
        yield Root(own / "prompts", "user", "prompt", skipped=retired)
        yield from in_project(home, ".codex/agents", kind="subagent", suffix=".toml")
        yield Root(own / "agents", "user", "subagent", ".toml")

    def recover(self, matter: FrontMatter) -> FrontMatter:
        """Quote a value that holds a colon or starts with a bracket, as Codex does. It gives up on other errors."""
        repeats_its_own = any(f"\n{matter.block}".count(f"\n{key}:") > 1 for key in ("name", "description"))
        block = _NEEDS_QUOTES.sub(quoted, matter.block)
        return repaired(matter, block, takes_repeats=not repeats_its_own) if matter.error else matter

    def name_of(self, found: Found) -> str:
        return f"{found.root.plugin.partition('@')[0]}:{found.label}" if found.root.plugin else found.label

    def fault(self, found: Found) -> str | None:
        if found.definition.text.startswith("\ufeff"):
            return "It starts with a byte-order mark."
        return found.definition.flaw(needs_name=False, needs_yaml=False)

    def is_on_request(self, surroundings: Surroundings, found: Found) -> bool:
        policy = found.path.removesuffix("SKILL.md") + "agents/openai.yaml"
        if found.root.kind == "skill" and os.access(policy, os.R_OK):
            with suppress(FileError):
                return bool(_EXPLICIT_ONLY.search(disk.read_text(Path(policy)) or ""))
        return super().is_on_request(surroundings, found)

    def switched_off(self, surroundings: Surroundings) -> Callable[[Found], bool]:
        entries = enumerate(_entries(surroundings))
        said = {_target(surroundings, entry): (order, entry.get("enabled")) for order, entry in entries}
        return lambda found: max(said.get(key, (-1, True)) for key in (found.definition.file, found.name))[1] is False

    def switch(self, request: Switch) -> Edits:
        skill, written = request.skill, request.written
        targets = {skill.definition.file, skill.name}
        kept = [entry for entry in _entries(written) if _target(written, entry) not in targets]
        return [(_SWITCHES, (kept if request.on else [*kept, {"path": skill.path, "enabled": False}]) or UNSET)]

    def listing(self, surroundings: Surroundings, listed: list[Found]) -> str:
        is_short = surroundings.setting("features.omit_skill_descriptions", default=True)
        roots = {root: f"r{number}" for number, root in enumerate(dict.fromkeys(found.root for found in listed))}
        lines = (
            f"- {found.name}: {'' if is_short else found.definition.description + ' '}"
            f"(file: {roots[found.root]}/{found.place}/SKILL.md)"
            for found in listed
        )
        table = (f"- `{short}` = `{root.folder}`" for root, short in roots.items())
        return "\n".join(["### Skill roots", *table, "### Available skills", *lines])


def _entries(surroundings: Surroundings) -> list[dict[str, Any]]:
    return [entry for entry in surroundings.setting(_SWITCHES, []) if isinstance(entry, dict)]


def _target(surroundings: Surroundings, entry: dict[str, Any]) -> str:
    if "path" in entry:
        return os.path.realpath(surroundings.home.expand(str(entry["path"]).replace("\0", "")))
    return str(entry.get("name"))


FACET = CodexSkills()
