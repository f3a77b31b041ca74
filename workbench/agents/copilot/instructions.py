"""Which instruction files Copilot loads, by its documentation."""

from collections.abc import Iterator

from workbench.agents.copilot.adapter import config_folder
from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.files.disk import files_in
from workbench.files.front_matter import front_matter

__all__ = ["FACET"]


class CopilotInstructions(Instructions):
    """Copilot combines all of its instruction files, in no promised order."""

    names = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        folder = config_folder(surroundings.home)
        own = [folder / "copilot-instructions.md", *files_in(folder, "instructions/**/*.instructions.md")]
        in_project = surroundings.in_project(*self.names, ".github/instructions/**/*.instructions.md")
        for part in surroundings.parts(own, "user") + in_project:
            pattern = front_matter(part.text).fields.get("applyTo")
            yield part.skipped(f"It applies to {pattern}.", later=True) if pattern not in (None, "**") else part


FACET = CopilotInstructions()
