"""Which instruction files the Agents app hands to its runtimes."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings

__all__ = ["FACET"]


class AgentsAppInstructions(Instructions):
    """The Agents app links your file into each runtime; the runtimes read the project's themselves."""

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        yield from surroundings.parts([surroundings.home.path / ".agents/AGENTS.md"], "user")
        yield from surroundings.in_project("AGENTS.md")


FACET = AgentsAppInstructions()
