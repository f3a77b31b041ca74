"""Which instruction files Copilot loads, by its documentation."""

from collections.abc import Iterator

from workbench.agents.copilot.adapter import config_folder
from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.files.disk import files_in
from workbench.files.front_matter import front_matter

__all__ = ["FACET"]


class CopilotInstructions(Instructions):
    """All are combined, in no promised order."""

    names = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        folder = config_folder(scene.home)
        own = [folder / "copilot-instructions.md", *files_in(folder, "instructions/**/*.instructions.md")]
        for part in (
            *scene.parts(own, "user"),
            *scene.in_project(*self.names, ".github/instructions/**/*.instructions.md"),
        ):
            pattern = front_matter(part.text).fields.get("applyTo")
            yield part.skipped(f"It applies to {pattern}.", later=True) if pattern not in (None, "**") else part


FACET = CopilotInstructions()
