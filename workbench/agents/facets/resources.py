"""How an adapter offers the resources that its agent hands out by itself."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from workbench.agents.facets import Facet
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["LONGEST_MINUTES", "USUAL_MINUTES", "Declaration", "OwnResources"]

USUAL_MINUTES = 30
LONGEST_MINUTES = 240

_Minutes = Annotated[int, Meta(ge=1, le=7 * 24 * 60)]


class Declaration(Struct, frozen=True, forbid_unknown_fields=True):
    """Something to take turns with. A length that is None is the default."""

    description: str
    holders: Annotated[int, Meta(ge=1, le=1000)] = 1
    usual_minutes: _Minutes | None = None
    longest_minutes: _Minutes | None = None

    @property
    def longest(self) -> int:
        return self.longest_minutes or LONGEST_MINUTES

    @property
    def usual(self) -> int:
        return min(self.usual_minutes or USUAL_MINUTES, self.longest)


class OwnResources(Facet, ABC):
    """The resources that one agent declares. The leases on them stay the agent's own."""

    module = "resources"

    @abstractmethod
    def file(self, home: Home) -> Path | None:
        """Where they are declared; None if the agent is not installed."""

    @abstractmethod
    def read(self, file: Path, files: Workspace) -> dict[str, Declaration]: ...

    @abstractmethod
    def write(self, file: Path, files: Workspace, name: str, fields: dict[str, Any] | None) -> None:
        """Stage these fields of a Declaration, or with None its removal. `name` is as typed."""
