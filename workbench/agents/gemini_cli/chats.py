"""How Gemini CLI lays out its chat logs, for each of their readers."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import FileError
from workbench.files import disk
from workbench.files.keys import keys_at, lookup

__all__ = ["flattened", "project_of", "session_and_subagent"]

Entry = TypeVar("Entry")


def flattened(entry: Entry) -> Iterator[Entry]:
    """An entry, and the messages that it holds if it is a change of metadata or a whole log of the older kind."""
    pending: list[Any] = [entry]
    while pending:
        current = pending.pop()
        yield current
        pending += [*filter(None, [current.changes]), *reversed(current.messages or ())]


def session_and_subagent(log: Path, own_id: str) -> tuple[str, str]:
    """Give a log's conversation and subagent. A subagent's log is in a folder named for its conversation."""
    own = own_id or log.stem
    return (own, "") if log.parent.name == "chats" else (log.parent.name, own)


def project_of(log: Path) -> str:
    folder = next(parent for parent in log.parents if parent.name == "chats").parent
    with suppress(FileError):
        if root := disk.read_text(folder / ".project_root"):
            return root.removeprefix("\ufeff").strip()
    from hashlib import sha256

    from workbench.files.workspace import Workspace

    # Older releases named the folder by a hash of the path.
    known = Workspace().data(folder.parent.with_name("projects.json"))
    for path in keys_at(known, ("projects",)):
        if folder.name in (lookup(known, ("projects", path)), sha256(path.encode(errors="replace")).hexdigest()):
            return path
    return ""
