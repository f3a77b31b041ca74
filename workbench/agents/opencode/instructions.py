"""Which instruction files OpenCode loads."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from workbench.agents.facets.instructions import AddToSetting, Instructions, Part, Route, Surroundings, first_of
from workbench.agents.opencode.adapter import config_folder
from workbench.files.front_matter import front_matter

__all__ = ["FACET"]

_MOST_MATCHES = 1_000


class OpenCodeInstructions(Instructions):
    """Every AGENTS.md up to the project's root, nearest first; CLAUDE.md only if there is none."""

    names = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        seen: set[Path | str] = set()
        for part in _parts(scene):
            if (identity := part.file or part.label) not in seen:
                seen.add(identity)
                yield part if part.text or not part.file else part.skipped("It is empty.")

    def routes(self, scene: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        name = f"~/{shared.relative_to(scene.home.path).as_posix()}" if scope == "user" else shared.name
        return [AddToSetting("instructions", name)]


def _parts(scene: Surroundings) -> Iterator[Part]:
    home, config = scene.home, config_folder(scene.home)
    reads_claude = not (
        scene.is_on("OPENCODE_DISABLE_CLAUDE_CODE") or scene.is_on("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
    )
    names = ["AGENTS.md", *["CLAUDE.md"] * reads_claude, "CONTEXT.md"]
    upwards = (
        []
        if scene.is_on("OPENCODE_DISABLE_PROJECT_CONFIG")
        else home.folders_down_from(home.git_root or home.ancestors()[-1])[::-1]
    )

    prompts = [
        replace(part, text=front_matter(part.text).body)
        for part in scene.parts([config / "agents/build.md"], "user", "system prompt")
    ]
    if not prompts and (text := scene.setting("agent.build.prompt", "")):
        prompts = [Part(None, "user", text, "system prompt", "(the setting agent.build.prompt)")]
    yield from prompts
    own = [*first_of(scene.parts([config / "AGENTS.md", *[home.path / ".claude/CLAUDE.md"] * reads_claude], "user"))]
    by_name = [found for name in names if (found := scene.parts((folder / name for folder in upwards), "project"))]
    loaded = [*own[:1], *(part for found in by_name[:1] for part in found)]
    yield from loaded
    yield from _listed(scene, upwards)
    yield from own[1:]
    for part in (part for found in by_name[1:] for part in found):
        yield part.skipped(f"It is only a fallback, and {by_name[0][0].file} exists.")
    yield from (
        part.skipped("It is attached once a file in its folder is read.", later=True) for part in scene.below(*names)
    )


def _listed(scene: Surroundings, upwards: list[Path]) -> Iterator[Part]:
    """The `instructions` setting: paths and globs in its order, then addresses."""
    entries = scene.texts("instructions")
    addresses = [each for each in entries if each.startswith(("http://", "https://"))]
    for entry in (each for each in entries if each not in addresses):
        is_rooted = entry.startswith("~/") or Path(entry).is_absolute()
        places = (
            [(scene.home.expand(entry).parent, Path(entry).name)] if is_rooted else [(each, entry) for each in upwards]
        )
        for folder, pattern in places:
            yield from scene.parts(_matches(folder, pattern), "user" if is_rooted else "project")
    yield from (Part(None, "user", "", "address", each) for each in addresses)


def _matches(folder: Path, pattern: str) -> list[Path]:
    if not set(pattern) & set("*?["):
        return [folder / pattern]
    from wcmatch import glob

    # Unlike the standard library's, this `**` enters no link, so a loop of links does not hold it up.
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.NODIR
    with suppress(OSError, ValueError):
        return sorted(
            folder / name for name in islice(glob.iglob(pattern, root_dir=folder, flags=flags), _MOST_MATCHES)
        )
    return []


FACET = OpenCodeInstructions()
