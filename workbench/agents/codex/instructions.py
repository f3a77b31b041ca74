"""Which instruction files Codex loads."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.codex.adapter import trust_level
from workbench.agents.codex.paths import codex_home
from workbench.agents.facets.instructions import Instructions, Part, Route, Surroundings, first_of

__all__ = ["FACET"]

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_BUDGET_BYTES = 32_768


class CodexInstructions(Instructions):
    """Codex loads one file from each folder, from the project's root down, within one budget of bytes."""

    names = _NAMES

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        home = surroundings.home
        if prompt := surroundings.setting("model_instructions_file", ""):
            file = home.expand(prompt) if prompt.startswith("~") else codex_home(home) / prompt
            yield from surroundings.parts([file], "user", "system prompt")
        if text := surroundings.setting("developer_instructions", ""):
            yield Part(None, "user", text, label="(the setting developer_instructions)")
        own = surroundings.parts((codex_home(home) / name for name in _NAMES), "user")
        yield from first_of(sorted(own, key=lambda part: not part.text.strip()))
        yield from _project_parts(surroundings)

    def skill_listing(self, parts: list[Part]) -> tuple[int, str | None]:
        return sum(part.file is None or part.kind == "system prompt" for part in parts), None

    def routes(self, surroundings: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        if scope == "user":
            return self.link_if_free(codex_home(surroundings.home) / "AGENTS.md")
        return f"an override file, the byte budget or distrust keeps {shared.name} out"


def _project_parts(surroundings: Surroundings) -> Iterator[Part]:
    home = surroundings.home
    root = home.marked_root(surroundings.setting("project_root_markers", [".git"]))
    names = dict.fromkeys([*_NAMES, *map(str, surroundings.setting("project_doc_fallback_filenames", []))])
    is_distrusted = trust_level(home, [surroundings.settings], home.cwd, root) == "untrusted"
    budget = left = surroundings.setting("project_doc_max_bytes", _BUDGET_BYTES)
    for folder in home.folders_down_from(root):
        found = surroundings.parts((folder / name for name in names), "project")
        for part in first_of(found, is_fault=bool(found) and not found[0].text.strip()):
            if part.reason or not part.text.strip():
                yield part.skipped("It is empty.")
            elif is_distrusted:
                yield part.skipped("The project is marked untrusted.")
            elif left <= 0:
                yield part.skipped(f"Files above it use up the budget of {budget:,} bytes.", is_fault=budget > 0)
            else:
                yield part.cut_to(part.text.encode()[:left].decode(errors="ignore"))
                left -= len(part.text.encode())


FACET = CodexInstructions()
