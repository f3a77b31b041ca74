"""A fence by which, while a snapshot is taken, a path that leads out of its repository counts as not being there.

An agent would follow it, so the live tables do. But a snapshot is handed to others, and a repository must not get to
choose which of the user's files they learn about.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate
from pathlib import Path

__all__ = ["Fence", "around", "encloses", "refuses"]

# Resolving a path takes time by the square of its depth.
_DEEPEST = 1_000


class Fence:
    """The repositories that may not lead outside themselves, as real paths."""

    def __init__(self, repositories: Iterable[Path]) -> None:
        self._repositories = {folder.parts: folder for folder in repositories}
        self._depths = sorted({*map(len, self._repositories)}, reverse=True)
        self._verdicts: dict[tuple[Path, Path | None], bool] = {}
        self.links: set[Path] = set()
        """The links that were found to lead out."""

    def repository_of(self, path: Path) -> Path | None:
        """Find the innermost repository that holds a path."""
        return next(filter(None, (self._repositories.get(path.parts[:depth]) for depth in self._depths)), None)

    def refuses(self, path: Path, named_in: Path | None) -> bool:
        """Say whether a path leads out. Each is resolved once, since a snapshot asks about most of them many times."""
        if (path, named_in) not in self._verdicts:
            self._verdicts[path, named_in] = self._leads_out(path, named_in)
        return self._verdicts[path, named_in]

    def _leads_out(self, path: Path, named_in: Path | None) -> bool:
        repository = self.repository_of(named_in or path)
        if repository is None:
            return False
        if len(path.parts) > _DEEPEST:
            return True
        if _stays_in(repository, path):
            return False
        if named_in is None and ".." not in path.parts:
            steps = accumulate(path.parts[len(repository.parts) :], Path.joinpath, initial=repository)
            self.links.add(next(step for step in steps if not _stays_in(repository, step)))
        return True


_current: ContextVar[Fence | None] = ContextVar("fence", default=None)


@contextmanager
def around(repositories: Iterable[Path]) -> Iterator[Fence]:
    """Put the fence up for this thread's reads."""
    fence = Fence(repositories)
    token = _current.set(fence)
    try:
        yield fence
    finally:
        _current.reset(token)


def encloses(path: Path) -> bool:
    """Whether the fence is up around a repository that holds this path."""
    fence = _current.get()
    return fence is not None and fence.repository_of(path) is not None


def refuses(path: Path | str, named_in: Path | None = None) -> bool:
    """Whether a path leads out of the fenced repository that holds it, or that holds the file it is named in."""
    fence = _current.get()
    return fence is not None and fence.refuses(path if isinstance(path, Path) else Path(path), named_in)


def _stays_in(repository: Path, path: Path) -> bool:
    try:
        return Path(os.path.realpath(path)).is_relative_to(repository)
    except ValueError:
        # No file has such a name, which the read reports.
        return True
