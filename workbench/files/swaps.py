"""Put a whole folder or a link in place, or take one away, so that it can be undone."""

import hashlib
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from msgspec import Struct

from workbench.errors import ConflictError, FileError
from workbench.files import disk
from workbench.files.document import Document, syntax_of
from workbench.files.masking import document_secrets, mask

__all__ = ["File", "Folder", "Link", "Swap", "Swapped"]

_LISTED_ENTRIES = 40
_SCRATCH_PREFIX = ".workbench-swap-"
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
# What running a skill or plugin leaves behind is no edit to it.
_BYPRODUCTS = {"__pycache__", ".DS_Store"}
# These name packages such as "cookie" and "jsonwebtoken", whose versions are no secrets.
_PACKAGES = {"node_modules", "package.json", "package-lock.json"}

Listing = dict[str, str]
"""Each file or link under a path, by relative name, with what it holds in a few words."""
Gaps = list[tuple[int, int]]
"""Where each secret starts in a file's text, and its number among those that a change keeps in the vault."""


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
    if not isinstance(content, Folder):
        return {".": f"link to {content.target}"} if content else {}
    files = {PurePosixPath(name): file.content for name, file in content.files.items()}
    listed = {str(name): _describe(each) for name, each in files.items() if _BYPRODUCTS.isdisjoint(name.parts)}
    return {".": "folder"} | listed


def _listing_at(path: Path) -> Listing:
    listing, waiting = {}, [path] if os.path.lexists(path) else []
    try:
        for entry in waiting:
            name, mode = entry.relative_to(path).as_posix(), entry.lstat().st_mode
            if stat.S_ISLNK(mode):
                listing[name] = f"link to {entry.readlink()}"
            elif stat.S_ISREG(mode):
                listing[name] = _describe(entry.read_bytes())
            elif stat.S_ISDIR(mode):
                listing.setdefault(".", "folder")
                waiting += [child for child in entry.iterdir() if child.name not in _BYPRODUCTS]
            else:
                raise FileError(entry, "is not a file, folder or link")
    except OSError as error:
        raise FileError(error.filename or path, f"cannot be read: {error.strerror}") from None
    return listing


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

    def files_with_secrets(self) -> list[Path]:
        return [self.path / name for name in self.before if _secrets_in(self.path / name)]

    def prepare(self, keep_at: Path, secrets: list[str]) -> "Swapped":
        """Copy what is about to be replaced, before anything is touched. Its secrets go to `secrets` instead."""
        withheld: dict[str, Gaps] = {}

        def keep(file: Path, copy: Path) -> None:
            if ranges := _secrets_in(file):
                withheld[file.relative_to(self.path).as_posix()] = _copy_without(file, copy, ranges, secrets)
            else:
                shutil.copy2(file, copy)

        try:
            if self.before:
                keep_at.parent.mkdir(exist_ok=True)
                _copy(self.path, keep_at, keep)
        except OSError as error:
            raise FileError(self.path, f"cannot be kept for undo: {error.strerror or error}") from None
        new_folders = [str(folder) for folder in disk.missing_folders(self.path.parent / "entry")]
        return Swapped(str(self.path), self.before, _listing_of(self.content), str(keep_at), new_folders, withheld)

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
    withheld: dict[str, Gaps] = {}

    def diff(self) -> str:
        return _diff(self.path, self.after, self.before)

    def check(self) -> None:
        now = _listing_at(Path(self.path))
        if now not in (self.after, self.before, {}):
            raise ConflictError(f"{self.path} was changed again since. Nothing was written.")
        unchecked = dict.fromkeys(self.withheld, "")
        kept = {name: unchecked.get(name, each) for name, each in _listing_at(Path(self.kept)).items()}
        if now != self.before and kept != self.before | unchecked:
            raise ConflictError(f"{self.path} cannot be put back: its copy at {self.kept} is missing or damaged.")

    def emptied(self) -> list[Path]:
        """The files that `take_back` would restore without their secrets, if it were given none."""
        now = _listing_at(Path(self.path))
        files = [Path(self.path, name) for name in self.withheld if not self._is_as_before(name, now)]
        for file in filter(_secrets_in, files):
            raise ConflictError(f"{file}: this change cannot be undone, because the earlier secret was not kept.")
        return files

    def _is_as_before(self, name: str, now: Listing) -> bool:
        return name in now and now[name] == self.before.get(name)

    def take_back(self, secrets: list[str] | None) -> None:
        """What is there stays, unless the swap left it. Without `secrets`, their places are left empty."""

        def restore(place: Path) -> None:
            _copy(Path(self.kept), place, shutil.copy2)
            for name, gaps in self.withheld.items():
                if secrets:
                    _fill(place / name, gaps, secrets)
                elif self._is_as_before(name, now):
                    (place / name).unlink()
                    shutil.copy2(Path(self.path, name), place / name)

        if (now := _listing_at(Path(self.path))) != self.before and now in (self.after, {}):
            _exchange(Path(self.path), restore if self.before else None)

    def mend(self) -> None:
        """Clear up after an exchange that was cut short."""
        for scratch in disk.files_in(Path(self.path).parent, f"{_SCRATCH_PREFIX}*"):
            shutil.rmtree(scratch, ignore_errors=True)


def _secrets_in(file: Path) -> list[tuple[int, int]]:
    """Only in files of variables, settings or keys: code and prose are full of what merely looks like one."""
    is_env = ".env" in {file.suffix, file.stem, file.name}
    is_published = file.suffix in {".example", ".sample", ".template"} or not _PACKAGES.isdisjoint(file.parts)
    if is_published or not (is_env or file.suffix in {".json", ".toml", ".pem", ".key"}) or disk.is_link(file):
        return []
    try:
        document = Document(".env" if is_env else file.name, disk.read_text(file) or "", syntax_of(file))
    except FileError:
        return []
    return document_secrets(document, certain=not is_env)


def _copy_without(file: Path, copy: Path, ranges: list[tuple[int, int]], secrets: list[str]) -> Gaps:
    text, gaps = file.read_bytes().decode(), []
    for start, end in reversed(ranges):
        gaps.append((start, len(secrets)))
        secrets.append(text[start:end])
        text = text[:start] + text[end:]
    copy.write_bytes(text.encode())
    shutil.copystat(file, copy)
    return gaps[::-1]


def _fill(file: Path, gaps: Gaps, secrets: list[str]) -> None:
    text, mode = file.read_bytes().decode(), stat.S_IMODE(file.stat().st_mode)
    for start, number in gaps:
        text = text[:start] + secrets[number] + text[start:]
    file.chmod(0o600)
    file.write_bytes(text.encode())
    file.chmod(mode)


def _copy(source: Path, target: Path, copy_file: Callable[[Path, Path], object]) -> None:
    if source.is_symlink():
        shutil.copy2(source, target, follow_symlinks=False)
    elif source.is_dir():
        shutil.copytree(
            source, target, symlinks=True, copy_function=lambda one, other: copy_file(Path(one), Path(other))
        )
    else:
        copy_file(source, target)


def _exchange(path: Path, build: Callable[[Path], None] | None) -> None:
    """The new content is made whole beside `path` first, so that only renames can be seen."""
    scratch = path.with_name(_SCRATCH_PREFIX + uuid.uuid4().hex[:8])
    new, old = scratch / "new", scratch / "old"
    try:
        scratch.mkdir(parents=True)
        if build:
            build(new)
        if os.path.lexists(path):
            if build and _traded_places(new, path):
                return
            path.rename(old)
        if build:
            new.rename(path)
    except OSError as error:
        raise FileError(path, f"cannot be replaced: {error.strerror or error}") from None
    finally:
        if os.path.lexists(old) and os.path.lexists(new):
            old.rename(path)
        shutil.rmtree(scratch, ignore_errors=True)


def _traded_places(one: Path, other: Path) -> bool:
    """Most Linux file systems do this in one step. Elsewhere the path is empty between two renames."""
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0
