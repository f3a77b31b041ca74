"""The log folders as plain, serialisable data."""

from typing import Literal

from msgspec import Struct

__all__ = ["FolderInfo", "FolderListing"]


class FolderInfo(Struct, frozen=True):
    """A folder of logs. One that is only `named` is known from the user's exclusion alone, and has no agent."""

    agent: str
    account: str
    folder: str
    origin: Literal["usual", "found", "added", "named"]
    logs: int | None
    """How many are in it now. It is None where the folder is gone or cannot be listed."""
    excluded: bool


class FolderListing(Struct, frozen=True):
    """The folders, the names by id of the agents that one can be added for, and what is wrong with the choices."""

    folders: list[FolderInfo]
    agents: dict[str, str]
    problems: list[str]
