"""Which instruction files Gemini CLI loads."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from workbench.agents.facets.instructions import AddLink, AddToSetting, Instructions, Part, Route, Surroundings
from workbench.agents.facets.plugins import active_plugins
from workbench.agents.gemini_cli.adapter import AGENT
from workbench.agents.gemini_cli.paths import gemini_folder
from workbench.files.disk import exists, real_path
from workbench.files.keys import lookup
from workbench.files.workspace import Workspace

__all__ = ["FACET"]

_DEFAULT_NAME = "GEMINI.md"
_CODE_OR_IMPORT = re.compile(r"(`{1,9})(?s:.*?)\1|(?<!\S)@(?P<target>[./A-Za-z]\S*)")
_LEVELS = 5
_MAX_IMPORTS = 500


class GeminiCliInstructions(Instructions):
    """GEMINI.md and any further names, up to the project's root, with their imports inlined."""

    names = (_DEFAULT_NAME,)
    model_key = "model.name"

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        home, folder = scene.home, gemini_folder(scene.home)
        chosen = scene.setting("context.fileName", []) or [scene.setting("context.fileName", _DEFAULT_NAME)]
        names = [*dict.fromkeys([*map(str, chosen), _DEFAULT_NAME])]
        markers = scene.setting("context.memoryBoundaryMarkers", [".git"])
        root = next((each for each in home.ancestors() if any(exists(each / str(m)) for m in markers)), home.cwd)
        slug = lookup(Workspace().data(folder / "projects.json"), ("projects", str(home.cwd)))
        memory = folder / "tmp" / (slug if isinstance(slug, str) else home.cwd.name.lower()) / "memory/MEMORY.md"
        in_project = sorted((each / name for each in home.folders_down_from(root) for name in names), key=str)
        untrusted = next(
            (each.skipped for each in AGENT.layers(home, Workspace()) if each.preferred and each.skipped), None
        )

        yield from _system_prompt(scene)
        seen: set[Path] = set()
        for part in (
            *scene.parts((folder / name for name in names), "user"),
            *scene.parts([memory], "user", "memory"),
            *scene.parts(
                (file for each in active_plugins(AGENT, home, scene.settings) for file in each.instruction_files),
                "extension",
            ),
            *(each.skipped(f"{untrusted}.") if untrusted else each for each in scene.parts(in_project, "project")),
        ):
            if part.file and real_path(part.file) not in seen:
                seen.add(real_path(part.file))
                boundary = root if part.scope == "project" else part.file.parent
                yield from (
                    each for _, each in zip(range(_MAX_IMPORTS), _with_imports(scene, part, boundary, ()), strict=False)
                )
        for part in scene.below(*names):
            yield part.skipped("It loads once a tool touches a file in its folder.", later=True)

    def skill_listing(self, parts: list[Part]) -> tuple[int, str | None]:
        prompts = [part for part in parts if part.kind == "system prompt"]
        is_lost = any(not part.reason and "${AgentSkills}" not in part.text for part in prompts)
        return len(prompts), "Your system prompt replaces it, unless it holds ${AgentSkills}." if is_lost else None

    def routes(self, scene: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        by_name = AddToSetting("context.fileName", shared.name)
        if scope != "user":
            return [by_name]
        own, second = (gemini_folder(scene.home) / name for name in (_DEFAULT_NAME, shared.name))
        if not os.path.lexists(own):
            return [AddLink(own)]
        link = self.link_if_free(second)
        return link if isinstance(link, str) else [*link, by_name]

    def system_prompt_files(self, scene: Surroundings) -> list[Path]:
        return [scene.home.cwd / ".gemini/system.md"] if scene.is_on("GEMINI_SYSTEM_MD") else []


def _system_prompt(scene: Surroundings) -> Iterator[Part]:
    chosen = scene.home.environ.get("GEMINI_SYSTEM_MD", "")
    is_off, usual = chosen.lower() in {"", "0", "false"}, scene.home.cwd / ".gemini/system.md"
    file = usual if is_off or scene.is_on("GEMINI_SYSTEM_MD") else scene.home.expand(chosen)
    for part in scene.parts([file], "project", "system prompt"):
        yield part.skipped("It is used only while GEMINI_SYSTEM_MD=1 is set.") if is_off else part


def _with_imports(scene: Surroundings, part: Part, boundary: Path, chain: tuple[Path, ...]) -> Iterator[Part]:
    part = part if part.text.strip() else part.skipped("It is empty.")
    yield part
    if part.reason or part.file is None:
        return
    for target in filter(None, (found["target"] for found in _CODE_OR_IMPORT.finditer(part.text))):
        file = Path(os.path.normpath(part.file.parent / target))
        if file not in (*chain, part.file) and (imported := scene.part(file, part.scope, "import")):
            imported = replace(imported, via=part.file)
            if len(chain) >= _LEVELS:
                imported = imported.skipped(
                    f"It is import number {len(chain) + 1} in a chain, and only {_LEVELS} are followed.", is_fault=True
                )
            elif not file.is_relative_to(boundary):
                imported = imported.skipped(f"It is imported from outside {boundary}.", is_fault=True)
            yield from _with_imports(scene, imported, boundary, (*chain, part.file))


FACET = GeminiCliInstructions()
