"""Which instruction files Antigravity loads, by its documentation and reports."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings

__all__ = ["FACET"]


class AntigravityInstructions(Instructions):
    """It shares your GEMINI.md with Gemini CLI."""

    names = ("GEMINI.md", "AGENTS.md")

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        yield from scene.parts([scene.home.path / ".gemini/GEMINI.md"], "user")
        yield from scene.in_project(*self.names, ".agents/rules/*.md", ".agent/rules/*.md")


FACET = AntigravityInstructions()
