"""The little that the workbench needs to know from git."""

from contextlib import suppress
from pathlib import Path

from workbench.errors import FileError
from workbench.files import disk

__all__ = ["is_tracked", "main_repository"]

_TIMEOUT_SECONDS = 5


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
    import subprocess

    target = disk.real_path(file)
    # A repository's own configuration could name a file monitor, which is a command.
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--", target.name]
    try:
        listed = subprocess.run(  # noqa: S603
            command, cwd=target.parent, capture_output=True, timeout=_TIMEOUT_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return bool(listed.stdout)
