"""Which instruction files Grok loads, by its documentation."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.agents.grok.adapter import config_folder
from workbench.files.disk import files_in

__all__ = ["FACET"]


class GrokInstructions(Instructions):
    """Grok loads every match: yours, then each folder's from the project's root down."""

    names = ("AGENTS.md", "Agents.md", "AGENT.md", "CLAUDE.md", "Claude.md", "CLAUDE.local.md")

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        home, own = surroundings.home, config_folder(surroundings.home)
        yield from surroundings.parts([own / "AGENTS.md", *files_in(own, "rules/*.md")], "user")
        for folder in home.folders_down_from(home.project_root) if home.has_project else ():
            # Listed and not tried by name, or a disk that ignores case would give one file twice.
            present = {file.name for file in files_in(folder, "*.md")}
            files = [folder / name for name in self.names if name in present]
            for owner in (".grok", ".claude", ".cursor"):
                files += files_in(folder, f"{owner}/rules/*.md")
            yield from surroundings.parts(files, "project")


FACET = GrokInstructions()
