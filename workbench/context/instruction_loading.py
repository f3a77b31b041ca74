"""Every instruction file around a folder, as one agent treats it."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.files.disk import real_path

__all__ = ["loads", "reason_for", "with_unread"]

# What people write for one agent or another.
_KNOWN_NAMES = (
    *("AGENTS.md", "AGENTS.override.md", "AGENT.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "SYSTEM.md"),
    *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
    *(".claude/CLAUDE.md", ".agents/AGENTS.md", ".gemini/GEMINI.md", ".opencode/AGENTS.md"),
)


def with_unread(facet: Instructions, scene: Surroundings, name: str, parts: list[Part]) -> list[Part]:
    """The agent's own parts, each file once, then the files around here that it never looks at."""
    taken = {part.file for part in parts if part.reason is None}
    parts = [part for part in parts if part.reason is None or part.file not in taken]
    seen = {real_path(part.file) for part in parts if part.file}
    for part in _around(scene):
        if part.file and real_path(part.file) not in seen:
            seen.add(real_path(part.file))
            is_its_name = any(part.file.match(each) for each in facet.names)
            parts.append(
                part.skipped(
                    f"{name} does not look " + ("there from here." if is_its_name else f"for {part.file.name}.")
                )
            )
    return parts


def _around(scene: Surroundings) -> Iterator[Part]:
    home = scene.home
    folders = [
        folder
        for folder in home.ancestors()
        if folder.is_relative_to(home.project_root) or folder.is_relative_to(home.path)
    ]
    for folder in reversed(folders):
        scope = "user" if folder == home.path else "project"
        yield from scene.parts((folder / name for name in _KNOWN_NAMES), scope)
    yield from scene.parts(scene.tree.files, "project")


def reason_for(part: Part) -> str | None:
    if part.lost_bytes and not part.reason:
        return f"It is cut short: {part.lost_bytes:,} bytes are lost, from line {part.lost_from_line}."
    if part.kind == "address":
        return "It is fetched when the agent starts, so its size is not known."
    return part.reason


def loads(parts: list[Part], file: Path) -> bool:
    return any(part.file and part.reason is None and real_path(part.file) == real_path(file) for part in parts)
