"""Which instruction files the Agents app hands to its runtimes."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings

__all__ = ["FACET"]


class AgentsAppInstructions(Instructions):
    """It links your file into each runtime; the runtimes read the project's themselves."""

    names = ("AGENTS.md",)

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        yield from scene.parts([scene.home.path / ".agents/AGENTS.md"], "user")
        yield from scene.in_project("AGENTS.md")


FACET = AgentsAppInstructions()
