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


def with_unread(facet: Instructions, surroundings: Surroundings, name: str, parts: list[Part]) -> list[Part]:
    """The agent's own parts, each file once, then the files around here that it never looks at."""
    taken = {part.file for part in parts if part.reason is None}
    parts = [part for part in parts if part.reason is None or part.file not in taken]
    seen = {real_path(part.file) for part in parts if part.file}
    for part in _around(surroundings):
        if part.file and real_path(part.file) not in seen:
            seen.add(real_path(part.file))
            is_its_name = any(part.file.match(pattern) for pattern in facet.names)
            where = "there from here" if is_its_name else f"for {part.file.name}"
            parts.append(part.skipped(f"{name} does not look {where}."))
    return parts


def _around(surroundings: Surroundings) -> Iterator[Part]:
    home = surroundings.home
    tops = (home.project_root, home.path)
    folders = [folder for folder in home.ancestors() if any(map(folder.is_relative_to, tops))]
    for folder in reversed(folders):
        scope = "user" if folder == home.path else "project"
        yield from surroundings.parts((folder / name for name in _KNOWN_NAMES), scope)
    yield from surroundings.parts(surroundings.tree.files, "project")


def reason_for(part: Part) -> str | None:
    if part.lost_bytes and not part.reason:
        return f"It is cut short: {part.lost_bytes:,} bytes are lost, from line {part.lost_from_line}."
    if part.kind == "address":
        return "It is fetched when the agent starts, so its size is not known."
    return part.reason


def loads(parts: list[Part], file: Path) -> bool:
    return any(part.file and part.reason is None and real_path(part.file) == real_path(file) for part in parts)
