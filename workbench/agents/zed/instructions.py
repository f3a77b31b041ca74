"""Which instruction files Zed loads."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.facets.instructions import Instructions, Part, Route, Surroundings, first_of
from workbench.agents.zed.adapter import config_folder

__all__ = ["FACET"]


class ZedInstructions(Instructions):
    """Your own file, and only the first of nine that the project has."""

    names = (
        *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
        *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    )
    model_key = "agent.default_model.model"
    usual_model = "claude-sonnet-4"

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        yield from scene.parts([config_folder(scene.home) / "AGENTS.md"], "user")
        yield from first_of(scene.in_project(*self.names))

    def routes(self, scene: Surroundings, shared: Path, scope: str) -> list[Route] | str:
        if scope == "user":
            return self.link_if_free(config_folder(scene.home) / "AGENTS.md")
        return f"it reads only one of the project's files, and another comes before {shared.name}"


FACET = ZedInstructions()
