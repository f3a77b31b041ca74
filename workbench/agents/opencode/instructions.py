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
    """OpenCode loads every AGENTS.md up to the project's root, nearest first, and CLAUDE.md only if there is none."""

    names = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        seen: set[Path | str] = set()
        for part in _parts(surroundings):
            if (identity := part.file or part.label) not in seen:
                seen.add(identity)
                yield part if part.text or not part.file else part.skipped("It is empty.")

    def routes(self, surroundings: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        name = f"~/{shared.relative_to(surroundings.home.path).as_posix()}" if scope == "user" else shared.name
        return [AddToSetting("instructions", name)]


def _parts(surroundings: Surroundings) -> Iterator[Part]:
    home, config = surroundings.home, config_folder(surroundings.home)
    names, own_files = ["AGENTS.md", "CONTEXT.md"], [config / "AGENTS.md"]
    if not any(map(surroundings.is_on, ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"))):
        names.insert(1, "CLAUDE.md")
        own_files.append(home.path / ".claude/CLAUDE.md")
    downwards = home.folders_down_from(home.git_root or home.ancestors()[-1])
    upwards = [] if surroundings.is_on("OPENCODE_DISABLE_PROJECT_CONFIG") else downwards[::-1]

    prompts = [
        replace(part, text=front_matter(part.text).body)
        for part in surroundings.parts([config / "agents/build.md"], "user", "system prompt")
    ]
    if not prompts and (text := surroundings.setting("agent.build.prompt", "")):
        prompts = [Part(None, "user", text, "system prompt", "(the setting agent.build.prompt)")]
    yield from prompts
    own = [*first_of(surroundings.parts(own_files, "user"))]
    of_each_name = (surroundings.parts((folder / name for folder in upwards), "project") for name in names)
    by_name = [found for found in of_each_name if found]
    yield from own[:1]
    yield from by_name[0] if by_name else ()
    yield from _listed(surroundings, upwards)
    yield from own[1:]
    for part in (part for found in by_name[1:] for part in found):
        yield part.skipped(f"It is only a fallback, and {by_name[0][0].file} exists.")
    for part in surroundings.below(*names):
        yield part.skipped("It is attached once a file in its folder is read.", later=True)


def _listed(surroundings: Surroundings, upwards: list[Path]) -> Iterator[Part]:
    """The `instructions` setting: paths and globs in its order, then addresses."""
    entries = surroundings.texts("instructions")
    addresses = [entry for entry in entries if entry.startswith(("http://", "https://"))]
    for entry in entries:
        if entry.startswith("~/") or Path(entry).is_absolute():
            yield from surroundings.parts(_matches(surroundings.home.expand(entry).parent, Path(entry).name), "user")
        elif entry not in addresses:
            for folder in upwards:
                yield from surroundings.parts(_matches(folder, entry), "project")
    yield from (Part(None, "user", "", "address", address) for address in addresses)


def _matches(folder: Path, pattern: str) -> list[Path]:
    if not set(pattern) & set("*?["):
        return [folder / pattern]
    from wcmatch import glob

    # Unlike the standard library's, this `**` enters no link, so a loop of links does not hold it up.
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.NODIR
    with suppress(OSError, ValueError):
        names = glob.iglob(pattern, root_dir=folder, flags=flags)
        return sorted(folder / name for name in islice(names, _MOST_MATCHES))
    return []


FACET = OpenCodeInstructions()
