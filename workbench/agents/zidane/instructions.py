"""Which instruction files Zidane loads."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from workbench.agents.facets.instructions import Instructions, Part, Route, Surroundings, first_of
from workbench.files.disk import files_in, is_dir

__all__ = ["FACET"]

_MAX_CHARACTERS = 65_536


class ZidaneInstructions(Instructions):
    """Zidane joins all of its files. The first SYSTEM.md that is not blank replaces its built-in prompt."""

    names = ("AGENTS.md", "CLAUDE.md", "SYSTEM.md")

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        home, chosen = surroundings.home.path, surroundings.setting("userInstructionsScope", "both")

        def allowed(part: Part) -> Part:
            kept = part.cut_to(part.text[:_MAX_CHARACTERS]) if part.text.strip() else part.skipped("It is empty.")
            return kept if chosen in {"both", part.scope} else part.skipped(f"userInstructionsScope is {chosen}.")

        found = [*surroundings.in_project("SYSTEM.md"), *surroundings.parts([home / ".zidane/SYSTEM.md"], "user")]
        prompts = [allowed(replace(part, kind="system prompt")) for part in found]
        yield from first_of([part for part in prompts if not part.reason])
        yield from (part for part in prompts if part.reason)
        own = [home / ".agents/AGENTS.md", home / ".zidane/AGENTS.md", home / ".claude/CLAUDE.md"]
        names = ["AGENTS.md", ".agents/AGENTS.md", ".zidane/AGENTS.md", "CLAUDE.md"]
        if surroundings.setting("importRulerConfigs", default=True):
            own += files_in(home, ".config/ruler/*.md")
            names.append(".ruler/*.md")
        yield from map(allowed, surroundings.parts(own, "user"))
        yield from map(allowed, surroundings.in_project(*names))

    def routes(self, surroundings: Surroundings, shared: Path, scope: str) -> list[Route] | str:  # noqa: ARG002
        return f"userInstructionsScope leaves out {scope} files"

    def system_prompt_files(self, surroundings: Surroundings) -> list[Path]:
        home, chosen = surroundings.home, surroundings.setting("userInstructionsScope", "both")
        # Creating ~/.zidane for someone whose files are elsewhere would hide all of those.
        places = {"project": home.project_root if home.has_project else None, "user": home.path / ".zidane"}
        return [
            folder / "SYSTEM.md"
            for scope, folder in places.items()
            if folder and is_dir(folder) and chosen in {"both", scope}
        ]


FACET = ZidaneInstructions()
