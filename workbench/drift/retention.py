"""Changes to how long agents keep their logs, however they are made."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET

from workbench.agents import agents_with
from workbench.agents.contract import Agent
from workbench.agents.facets.bindings import Bindings
from workbench.agents.layers import load_stack
from workbench.drift.reading import held_by, path_of
from workbench.errors import FileError
from workbench.files.document import Document
from workbench.files.keys import lookup
from workbench.files.workspace import Rewrite, Workspace, text_of
from workbench.home import Home

__all__ = ["endangers_logs", "shortened"]


def endangers_logs(rewrites: list[Rewrite], homes: Iterable[Home]) -> bool:
    """Whether a retention key changes in any project, or logs go sooner in these folders for another reason."""
    files = Workspace()
    for rewrite in rewrites:
        keys = [key for _, facet in _concerned([rewrite]) for key in facet.retention_keys]
        if any(_value(rewrite.before, key) != _value(rewrite.after, key) for key in keys):
            return True
        if keys:
            files.set_text(rewrite.file, text_of(rewrite.after))
    return any(shortened(files, homes))


def _concerned(rewrites: list[Rewrite]) -> list[tuple[Agent, Bindings]]:
    """The agents with a retention key in an edited file: mending a file can bring one into force untouched."""
    documents = [document for rewrite in rewrites for document in (rewrite.before, rewrite.after)]
    return [
        (agent, facet)
        for agent, facet in agents_with(Bindings)
        if any(_value(document, key) is not UNSET for key in facet.retention_keys for document in documents)
    ]


def _value(document: Document | None, key: str) -> object:
    try:
        return lookup(document.data, path_of(key)) if document else UNSET
    except FileError:
        return UNSET


def shortened(files: Workspace, homes: Iterable[Home]) -> Iterator[str]:
    """A risk for each agent that would delete logs sooner, in any of these folders."""
    agents = _concerned(files.rewrites())
    for home in homes:
        for agent, facet in agents:
            old, new = (facet.retention(held_by(load_stack(agent, home, state))) for state in (files.original(), files))
            if any(after < before for before, after in zip(old, new, strict=True)):
                yield (
                    f"This shortens how long {agent.name} keeps its logs. It deletes older conversations when it next "
                    "starts, and Undo cannot bring them back. Their usage is read into the ledger first."
                )
