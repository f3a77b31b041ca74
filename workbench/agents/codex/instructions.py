"""Which instruction files Codex loads."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.codex.adapter import trust_level
from workbench.agents.codex.paths import codex_home
from workbench.agents.facets.instructions import Instructions, Part, Route, Surroundings, first_of
from workbench.files.disk import exists

__all__ = ["FACET"]

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_BUDGET_BYTES = 32_768


class CodexInstructions(Instructions):
    """One file a folder, from the project's root down, within one budget of bytes."""

    names = _NAMES

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        home = scene.home
        if prompt := scene.setting("model_instructions_file", ""):
            file = home.expand(prompt) if prompt.startswith("~") else codex_home(home) / prompt
            yield from scene.parts([file], "user", "system prompt")
        if text := scene.setting("developer_instructions", ""):
            yield Part(None, "user", text, label="(the setting developer_instructions)")
        own = scene.parts((codex_home(home) / name for name in _NAMES), "user")
        yield from first_of(sorted(own, key=lambda part: not part.text.strip()))
        yield from _project_parts(scene)

    def skill_listing(self, parts: list[Part]) -> tuple[int, str | None]:
        return sum(part.file is None or part.kind == "system prompt" for part in parts), None

    def routes(self, scene: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        if scope == "user":
            return self.link_if_free(codex_home(scene.home) / "AGENTS.md")
        return f"an override file, the byte budget or distrust keeps {shared.name} out"


def _project_parts(scene: Surroundings) -> Iterator[Part]:
    home, markers = scene.home, scene.setting("project_root_markers", [".git"])
    root = next((folder for folder in home.ancestors() if any(exists(folder / str(m)) for m in markers)), home.cwd)
    names = dict.fromkeys([*_NAMES, *map(str, scene.setting("project_doc_fallback_filenames", []))])
    is_distrusted = trust_level(home, [scene.settings], home.cwd, root) == "untrusted"
    budget = left = scene.setting("project_doc_max_bytes", _BUDGET_BYTES)
    for folder in home.folders_down_from(root):
        found = scene.parts((folder / name for name in names), "project")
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
