"""Put a whole folder or a link in place, or take one away, so that it can be undone."""

import hashlib
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from msgspec import Struct

from workbench.errors import ConflictError, FileError
from workbench.files import disk
from workbench.files.masking import mask

__all__ = ["File", "Folder", "Link", "Swap", "Swapped"]

_LISTED_ENTRIES = 40
# What running a skill or plugin leaves behind is no edit to it.
_BYPRODUCTS = {"__pycache__", ".DS_Store"}

Listing = dict[str, str]
"""Each file or link under a path, by relative name, with what it holds in a few words."""


@dataclass(frozen=True)
class File:
    """One file of a Folder."""

    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Link:
    """A symbolic link."""

    target: str


@dataclass(frozen=True)
class Folder:
    """Regular files by relative POSIX path. It holds no links, so nothing in it can lead outside it."""

    files: dict[str, File]

    def __post_init__(self) -> None:
        for name in self.files:
            parts = PurePosixPath(name).parts
            if not parts or PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts or "\0" in name:
                raise FileError(repr(name), "is not a path inside its folder")


def _describe(content: bytes) -> str:
    return f"{len(content):,} bytes, {hashlib.sha256(content).hexdigest()[:16]}"


def _listing_of(content: Folder | Link | None) -> Listing:
    if isinstance(content, Folder):
        files = ((PurePosixPath(name), file) for name, file in content.files.items())
        return {str(name): _describe(file.content) for name, file in files if not _BYPRODUCTS & {*name.parts}} | {
            ".": "folder"
        }
    return {".": f"link to {content.target}"} if content else {}


def _listing_at(path: Path) -> Listing:
    def entries(entry: Path, name: PurePosixPath) -> Iterator[tuple[str, str]]:
        mode = entry.lstat().st_mode
        if stat.S_ISLNK(mode):
            yield str(name), f"link to {entry.readlink()}"
        elif stat.S_ISREG(mode):
            yield str(name), _describe(entry.read_bytes())
        elif not stat.S_ISDIR(mode):
            raise FileError(entry, "is not a file, folder or link")
        else:
            yield from [(".", "folder")] * (entry == path)
            for child in entry.iterdir():
                yield from () if child.name in _BYPRODUCTS else entries(child, name / child.name)

    try:
        return dict(entries(path, PurePosixPath())) if os.path.lexists(path) else {}
    except OSError as error:
        raise FileError(error.filename or path, f"cannot be read: {error.strerror}") from None


def _diff(path: object, old: Listing, new: Listing) -> str:
    lines = [
        f"{sign}{mask(name if name != '.' else Path(str(path)).name)} ({mask(side[name])})"
        for name in sorted(old | new)
        for sign, side in (("-", old), ("+", new))
        if name in side and old.get(name) != new.get(name)
    ]
    more = [f" and {len(lines) - _LISTED_ENTRIES:,} more"] if lines[_LISTED_ENTRIES:] else []
    return "".join(f"{line}\n" for line in (f"--- {path}", f"+++ {path}", *lines[:_LISTED_ENTRIES], *more))


@dataclass(frozen=True)
class Swap:
    """What is at `path` now, and what is to be."""

    path: Path
    content: Folder | Link | None
    before: Listing

    @classmethod
    def planned(cls, path: Path, content: Folder | Link | None) -> "Swap":
        return cls(path, content, _listing_at(path))

    @property
    def changes_anything(self) -> bool:
        return self.before != _listing_of(self.content)

    def diff(self) -> str:
        return _diff(self.path, self.before, _listing_of(self.content))

    def prepare(self, keep_at: Path) -> "Swapped":
        """Copy what is about to be replaced, before anything is touched."""
        try:
            if self.before:
                keep_at.parent.mkdir(exist_ok=True)
                _copy(self.path, keep_at)
        except OSError as error:
            raise FileError(self.path, f"cannot be kept for undo: {error.strerror or error}") from None
        new_folders = [str(folder) for folder in disk.missing_folders(self.path.parent / "entry")]
        return Swapped(str(self.path), self.before, _listing_of(self.content), str(keep_at), new_folders)

    def carry_out(self) -> None:
        if _listing_at(self.path) != self.before:
            raise ConflictError(f"{self.path} changed while it was being replaced. Nothing was written.")
        _exchange(self.path, self._build if self.content else None)

    def _build(self, place: Path) -> None:
        if isinstance(self.content, Link):
            place.symlink_to(self.content.target, (self.path.parent / self.content.target).is_dir())
        elif self.content:
            place.mkdir()
            for name, file in self.content.files.items():
                (place / name).parent.mkdir(parents=True, exist_ok=True)
                (place / name).touch(0o777 if file.executable else 0o666, exist_ok=False)
                (place / name).write_bytes(file.content)


class Swapped(Struct, frozen=True):
    """The journal's record of a Swap."""

    path: str
    before: Listing
    after: Listing
    kept: str
    new_folders: list[str]

    def diff(self) -> str:
        return _diff(self.path, self.after, self.before)

    def check(self) -> None:
        if _listing_at(Path(self.path)) not in (self.after, self.before, {}):
            raise ConflictError(f"{self.path} was changed again since. Nothing was written.")

    def take_back(self) -> None:
        if _listing_at(Path(self.path)) != self.before:
            _exchange(Path(self.path), (lambda place: _copy(Path(self.kept), place)) if self.before else None)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def _exchange(path: Path, build: Callable[[Path], None] | None) -> None:
    """The new content is made whole beside `path` first, so that two renames are all that can be seen."""
    scratch = path.with_name(f".workbench-{uuid.uuid4().hex[:8]}")
    new, old = scratch / "new", scratch / "old"
    try:
        scratch.mkdir(parents=True)
        if build:
            build(new)
        if os.path.lexists(path):
            path.rename(old)
        if build:
            new.rename(path)
    except OSError as error:
        if os.path.lexists(old):
            old.rename(path)
        raise FileError(path, f"cannot be replaced: {error.strerror or error}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
