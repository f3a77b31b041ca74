"""Which instruction files Antigravity loads, by its documentation and reports."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings

__all__ = ["FACET"]


class AntigravityInstructions(Instructions):
    """Antigravity loads the project's files, and the GEMINI.md of yours that Gemini CLI loads too."""

    names = ("GEMINI.md", "AGENTS.md")

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        yield from surroundings.parts([surroundings.home.path / ".gemini/GEMINI.md"], "user")
        yield from surroundings.in_project(*self.names, ".agents/rules/*.md", ".agent/rules/*.md")


FACET = AntigravityInstructions()
