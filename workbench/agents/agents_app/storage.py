"""The Agents app's archive and disk-space lines."""

import math
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from workbench.agents.agents_app import paths, project
from workbench.agents.facets.storage import Archived, DiskLines, Storage
from workbench.errors import FileError
from workbench.files.disk import exists, files_in, is_file, read_text
from workbench.files.spans import BOM
from workbench.home import Home

__all__ = ["FACET"]

_DAYS = {"days7": 7, "days14": 14, "days30": 30, "days90": 90, "forever": math.inf}


class _Record(Struct, rename="camel"):
    """The state of one agent. The rest of agent.json holds prompts, and is never decoded."""

    state: str
    archived_at: Annotated[datetime, Meta(tz=True)] | None = None


class AgentsAppStorage(Storage):
    """The app counts an agent's age from when it was archived."""

    retention_key = "keepFor"
    retention_choices = (7, 14, 30, 90)
    low_key = "diskSpace.lowGB"
    critical_key = "diskSpace.criticalGB"

    def has_run(self, home: Home) -> bool:
        return exists(paths.root(home))

    def days_kept(self, settings: dict[str, Any]) -> float:
        return _DAYS[settings.get("keepFor", "days30")]

    def archive(self, home: Home) -> tuple[list[Archived], int]:
        archived, unreadable = [], 0
        for file in files_in(paths.root(home) / "agents", "*/agent.json"):
            try:
                record = msgspec.json.decode((read_text(file) or "").removeprefix(BOM), type=_Record)
                if record.state == "archived":
                    archived.append(Archived(record.archived_at, _size_of(file.parent)))
            except (OSError, FileError, msgspec.DecodeError, RecursionError):
                unreadable += 1
        return archived, unreadable

    def disk_lines(self, settings: dict[str, Any]) -> DiskLines:
        lines = project.DEFAULTS["diskSpace"] | settings.get("diskSpace", {})
        return DiskLines(lines["lowGB"], lines["lowPercent"], lines["criticalGB"])


def _size_of(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*") if is_file(file))


FACET = AgentsAppStorage()
