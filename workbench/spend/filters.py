"""From the names that people give a filter to the labels that requests have."""

from collections.abc import Callable, Collection
from pathlib import PureWindowsPath

from workbench.errors import WorkbenchError
from workbench.shared.names import known_name, suggestion

__all__ = ["label_for"]

# A shorter part of an id would match by chance.
_SHORTEST_PART = 4


def label_for(group: str, given: str, labels: Collection[str], project_at: Callable[[str], str | None]) -> str:
    """Find the one label that is meant. A project may go by its folder's name, and an id by a part of it."""
    if given in labels or not given:
        return given
    meant: list[str] = []
    if group == "project":
        if project := project_at(given):
            return project
        # The logs may come from another system, and a Windows path takes either separator.
        path = PureWindowsPath(given)
        meant = [
            label for label in labels if path.parts and PureWindowsPath(label).parts[-len(path.parts) :] == path.parts
        ]
        if not meant:
            names = (PureWindowsPath(label).name for label in labels)
            raise WorkbenchError(f"Unknown project {given!r}.{suggestion(path.name, names)}")
    elif group in {"session", "subagent"} and len(given) >= _SHORTEST_PART:
        meant = [label for label in labels if given in label]
    if len(meant) > 1:
        raise WorkbenchError(f"More than one {group} matches {given!r}.{suggestion(given, meant)}")
    return meant[0] if meant else known_name(given, labels, group)
