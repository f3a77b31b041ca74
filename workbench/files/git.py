"""The little that the workbench needs to know from git."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from workbench.errors import FileError
from workbench.files import disk

__all__ = ["Commit", "commit_holding", "is_tracked", "main_repository"]

_TIMEOUT_SECONDS = 5


class Commit(Struct, frozen=True):
    """Git takes the author's name on trust."""

    id: str
    author: str
    date: str
    subject: str


def main_repository(checkout: Path) -> Path:
    """The repository that `checkout` is a worktree of, or else `checkout` itself."""
    with suppress(FileError):
        pointer = (disk.read_text(checkout / ".git") or "").removeprefix("gitdir:").strip()
        own_data = disk.real_path(checkout / pointer)
        if pointer and own_data.parent.name == "worktrees":
            common = own_data.parent.parent
            return common.parent if common.name == ".git" else common
    return checkout


def is_tracked(file: Path) -> bool:
    target = disk.real_path(file)
    return bool(_git(target.parent, "ls-files", "--", target.name))


def commit_holding(file: Path, text: str | None) -> Commit | None:
    """The last commit to touch a file, if it left the file with this text. None for the text means deleted."""
    target = disk.real_path(file)
    folder = next(each for each in target.parents if disk.exists(each))
    name = target.relative_to(folder).as_posix()
    # The blob is compared here, because `git diff` would run the repository's filters.
    blob = _git(folder, "cat-file", "blob", f"HEAD:./{name}")
    committed, present = (each and each.replace("\r\n", "\n") for each in (blob, text))
    if committed != present:
        return None
    line = _git(folder, "log", "-1", "--no-show-signature", "--format=%h%x00%an%x00%as%x00%s", "--", name)
    return Commit(*line.rstrip("\n").split("\0", 3)) if line else None


def _git(folder: Path, *arguments: str) -> str | None:
    import subprocess

    # A repository's own configuration could name a file monitor, which is a command.
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True)  # noqa: S603
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")
