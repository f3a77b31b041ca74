"""Which instruction files Grok loads, by its documentation."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.agents.grok.adapter import config_folder
from workbench.files.disk import files_in

__all__ = ["FACET"]


class GrokInstructions(Instructions):
    """Every match loads: yours, then each folder's from the project's root down."""

    names = ("AGENTS.md", "Agents.md", "AGENT.md", "CLAUDE.md", "Claude.md", "CLAUDE.local.md")

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        home, own = scene.home, config_folder(scene.home)
        yield from scene.parts([own / "AGENTS.md", *files_in(own, "rules/*.md")], "user")
        for folder in home.folders_down_from(home.project_root) if home.has_project else ():
            # Listed and not tried by name, or a disk that ignores case would give one file twice.
            present = {file.name for file in files_in(folder, "*.md")}
            rules = (
                file for owner in (".grok", ".claude", ".cursor") for file in files_in(folder, f"{owner}/rules/*.md")
            )
            yield from scene.parts([*(folder / name for name in self.names if name in present), *rules], "project")


FACET = GrokInstructions()
