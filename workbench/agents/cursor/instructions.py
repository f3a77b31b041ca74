"""Which instruction files Cursor loads, by its documentation."""

from collections.abc import Iterator

from workbench.agents.facets.instructions import Instructions, Part, Surroundings
from workbench.files.front_matter import front_matter

__all__ = ["FACET"]


class CursorInstructions(Instructions):
    """Cursor loads only a project's files, and always sends a rule only if the rule says so."""

    names = ("AGENTS.md", "CLAUDE.md", ".cursorrules")

    def parts(self, surroundings: Surroundings) -> Iterator[Part]:
        for rule in surroundings.in_project(".cursor/rules/**/*.mdc"):
            is_always = front_matter(rule.text).fields.get("alwaysApply") in (True, "true")
            yield rule if is_always else rule.skipped("It loads for matching files, or on request.", later=True)
        yield from surroundings.in_project(*self.names)
        for part in surroundings.below("AGENTS.md"):
            yield part.skipped("It loads for work in its folder.", later=True)


FACET = CursorInstructions()
