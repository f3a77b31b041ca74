"""Which instruction files Cursor loads, by its documentation."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.files.front_matter import front_matter

__all__ = ["FACET"]


class CursorInstructions(Instructions):
    """Only a project's files; a rule is always sent only if it says so."""

    names = ("AGENTS.md", "CLAUDE.md", ".cursorrules")

    def parts(self, scene: Surroundings) -> Iterator[Part]:
        for rule in scene.in_project(".cursor/rules/**/*.mdc"):
            is_always = front_matter(rule.text).fields.get("alwaysApply") in (True, "true")
            yield rule if is_always else rule.skipped("It loads for matching files, or on request.", later=True)
        yield from scene.in_project(*self.names)
        yield from (part.skipped("It loads for work in its folder.", later=True) for part in scene.below("AGENTS.md"))


FACET = CursorInstructions()
