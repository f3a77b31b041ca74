"""Which instruction files Zed loads."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.facets.instructions import Instructions, Part, Route, Surroundings, first_of
from workbench.agents.zed.adapter import config_folder

__all__ = ["FACET"]


class ZedInstructions(Instructions):
    """Zed loads your own file, and only the first of nine that the project has."""

    names = (
        *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
        *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    )
    model_key = "agent.default_model.model"
    usual_model = "claude-sonnet-4"

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        yield from surroundings.parts([config_folder(surroundings.home) / "AGENTS.md"], "user")
        yield from first_of(surroundings.in_project(*self.names))

    def routes(self, surroundings: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        if scope == "user":
            return self.link_if_free(config_folder(surroundings.home) / "AGENTS.md")
        return f"it reads only one of the project's files, and another comes before {shared.name}"


FACET = ZedInstructions()
