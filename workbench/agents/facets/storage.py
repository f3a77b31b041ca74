"""The contract for an agent that keeps an archive, and minds the disk."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

from workbench.agents.facets import Facet
from workbench.home import Home

__all__ = ["Archived", "DiskLines", "Storage"]


@dataclass(frozen=True)
class Archived:
    """One archived agent. `since` is None if its record does not say."""

    since: datetime | None
    size: int


@dataclass(frozen=True)
class DiskLines:
    """The levels at which free disk space is low or critical. It is low below the larger of the first two."""

    low_gb: float
    low_percent: float
    critical_gb: float


class Storage(Facet, ABC):
    """One agent's archive and its rules for disk space. `settings` are the agent's merged ones."""

    module = "storage"
    retention_key: ClassVar[str]
    retention_choices: ClassVar[tuple[int, ...]]
    low_key: ClassVar[str]
    critical_key: ClassVar[str]

    @abstractmethod
    def has_run(self, home: Home) -> bool: ...

    @abstractmethod
    def days_kept(self, settings: dict[str, Any]) -> float:
        """Say how many days an archived agent is kept, which is infinite if it is never deleted."""

    @abstractmethod
    def archive(self, home: Home) -> tuple[list[Archived], int]:
        """The archived agents, and the number of records that could not be read."""

    @abstractmethod
    def disk_lines(self, settings: dict[str, Any]) -> DiskLines: ...
