"""What the four kinds of context have in common, for the overview."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from msgspec import Struct

from workbench.core.feature import Feature
from workbench.core.records import Finding
from workbench.errors import FileError, WorkbenchError
from workbench.files.keys import digest
from workbench.files.store import JsonStore
from workbench.files.workspace import Workspace

if TYPE_CHECKING:
    from workbench.core.staging import Staging

__all__ = ["ContextFeature", "Reach", "Shareable", "file_finding", "finding", "origin_findings"]


class Reach(Struct, frozen=True):
    """How many of the distinct items of one kind an agent gets."""

    state: Literal["counted", "no way in", "unknown"]
    got: int = 0
    total: int = 0


class Shareable(Struct, frozen=True):
    """An item that some agents lack and could get. `id` is what `stage_share` takes."""

    id: str
    name: str
    missing: list[str]


def finding(page: str, agent: str | None, file: Path | str | None, message: str, **details: Any) -> Finding:
    """Make a warning, unless `details` give another `severity`; they may also give its `line` and `key`."""
    place, details = str(file) if file else None, {"severity": "warning", "line": None} | details
    identity = digest([agent, place, details["line"], message])
    return Finding(agent=agent, file=place, message=message, id=identity, page=page, **details)


def file_finding(page: str, file: Path | str, cause: str, loss: str) -> Finding:
    """Report a file that cannot be read, and the `loss` that follows. The editor could not open it either."""
    return finding(page, None, None, f"{file} {cause}. {loss}")


def origin_findings(page: str, origins: JsonStore[Any]) -> list[Finding]:
    try:
        origins.staged(Workspace())
    except FileError as error:
        return [file_finding(page, origins.file, error.cause, "Until then, the origins in it are not known.")]
    return []


class ContextFeature(Feature):
    """One row of the overview's grid. Its findings have `page` set to its own `name`.

    Each declares the action `stage_share`, which makes one item reach every agent that is present.
    """

    title: ClassVar[str]
    order: ClassVar[int]

    def reach(self, agents: list[str]) -> tuple[dict[str, Reach], list[Shareable]]:
        """What each of these agents gets here, and what could be shared among them."""
        raise NotImplementedError

    def _unless_refused(self, staging: "Staging", agent: str, step: Callable[["Staging"], object]) -> None:
        """Stage one agent's part of a change, or note why not. It is tried apart first, so that no half is left."""
        trial = type(staging)(self.computer, [])
        try:
            step(trial)
            trial.check()
        except WorkbenchError as error:
            cause = re.sub(rf"^{re.escape(agent)} ", "it ", str(error))
            staging.notes.append(f"{agent} is left out: {cause.rstrip('.')}.")
        else:
            step(staging)
