"""Read a folder or a git repository that someone else wrote, without running or checking out any of it."""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from workbench.context.git_store import Entry, Store
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask
from workbench.files.swaps import File, Folder
from workbench.home import Home

__all__ = ["Fetched", "Origin", "as_it_is", "fetch", "parse_origin", "safe_name"]

MAX_FOLDER_BYTES = 50_000_000
MAX_FOLDER_FILES = 5_000
MAX_ENTRIES = 200_000
MAX_DEPTH = 100

_MAX_LINK_STEPS = 40
_GIT_URL = re.compile(r"(?:https?|ssh|git|file)://[^\s]+|\w[\w.-]*@\w[\w.-]*:[^\s]+")
_GITHUB = re.compile(
    r"(?:github:|https://github\.com/)?(?P<repo>\w[\w-]*/[\w.-]+?)(?:\.git)?"
    r"(?:/(?:tree|blob)/(?P<ref>[^/]+))?(?:/(?P<subfolder>.*))?"
)
_REF = re.compile(r"\w[\w./+-]*")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w(?:[\w.-]{0,98}[\w-])?", re.IGNORECASE)
_LEFT_OUT = {".git", "__pycache__", ".ds_store"}


@dataclass(frozen=True)
class Origin:
    """`location` is an absolute path or a URL that git takes; `github` is owner/repo, if it is there."""

    kind: Literal["folder", "git"]
    location: str
    ref: str | None = None
    subfolder: str = ""
    github: str | None = None


def parse_origin(source: str, home: Home) -> Origin:
    """A folder, a git URL, owner/repo[/subfolder] or a GitHub page. Git sources take `#ref` or `#ref:subfolder`."""
    source = source.strip()
    if source and os.path.isdir(home.expand(source)):  # noqa: PTH112 (a long URL would make Path raise)
        return Origin("folder", os.path.normpath(home.expand(source)))
    address, _, fragment = source.removeprefix("git+").partition("#")
    ref, _, subfolder = fragment.partition(":")
    if page := _GITHUB.fullmatch(address):
        subfolder = subfolder or unquote(page["subfolder"] or "").removesuffix("SKILL.md")
        url = f"https://github.com/{page['repo']}.git"
        return Origin("git", url, ref or page["ref"], subfolder.strip("/"), page["repo"])
    if not _GIT_URL.fullmatch(address):
        raise WorkbenchError(f"{mask(source)!r} is not a folder, a git URL or owner/repo.")
    if re.match(r"https?://[^/]*@|\w+://[^/@]*:[^/]*@", address):
        raise WorkbenchError("The URL holds a password, which would be recorded. Give it to git's credential helper.")
    return Origin("git", address, ref or None, subfolder.strip("/"))


def safe_name(name: str) -> str:
    """A name from a source, if it can only ever be one plain folder's name."""
    if not _NAME.fullmatch(name):
        raise WorkbenchError(f"{name[:100]!r} cannot be a folder's name: use letters, digits, dots, - and _.")
    return name


@dataclass(frozen=True)
class Fetched:
    """The files of a source. Names are POSIX paths from its top; `origin.subfolder` is where the user pointed."""

    origin: Origin
    revision: str | None
    """The commit; None for a folder."""
    _entries: dict[str, Entry]
    _load: Callable[[list[Entry]], list[bytes]]

    def names(self, subfolder: str = "") -> list[str]:
        """Files and links at any depth."""
        return [name for name in self._entries if not subfolder or name.startswith(f"{subfolder}/")]

    def read(self, name: str) -> bytes | None:
        return self.read_all([name]).get(name)

    def read_all(self, names: list[str]) -> dict[str, bytes]:
        """Several files in one go. Those that do not exist are left out."""
        found = {name: entry for name in names if (entry := self._entries.get(self._resolve(name)))}
        return dict(zip(found, self._load_within_limit(found), strict=True))

    def folder(self, subfolder: str = "") -> Folder:
        """A copy in which links have become what they lead to. One that leads out of the source is refused."""
        found: dict[str, Entry] = {}
        for name, entry in self._walk(self._resolve(subfolder), ()):
            found[name] = entry
            _check_depth(subfolder or self.origin.location, name)
            if len(found) > MAX_FOLDER_FILES:
                raise FileError(subfolder or self.origin.location, f"has more than {MAX_FOLDER_FILES:,} files")
        if not found:
            raise FileError(subfolder or self.origin.location, "holds no files")
        contents = zip(found.items(), self._load_within_limit(found), strict=True)
        return Folder({name: File(content, bool(entry.mode & 0o100)) for (name, entry), content in contents})

    def _load_within_limit(self, found: dict[str, Entry]) -> list[bytes]:
        if sum(entry.size for entry in found.values()) > MAX_FOLDER_BYTES:
            largest = max(found, key=lambda name: found[name].size)
            raise FileError(largest, f"takes it past the limit of {MAX_FOLDER_BYTES // 1_000_000} MB")
        return self._load([*found.values()])

    def _walk(self, top: str, above: tuple[str, ...]) -> Iterator[tuple[str, Entry]]:
        if top in above or len(above) > _MAX_LINK_STEPS:
            raise FileError(top or ".", "holds a link that leads back to itself")
        for name in self.names(top):
            relative, target = name.removeprefix(f"{top}/"), self._resolve(name)
            if target in self._entries:
                yield relative, self._entries[target]
            elif not self.names(target):
                raise FileError(name, "is a link to nothing in the source")
            else:
                yield from ((f"{relative}/{inner}", entry) for inner, entry in self._walk(target, (*above, top)))

    def _resolve(self, name: str) -> str:
        pending, steps = name.split("/"), 0
        done: list[str] = []
        while pending:
            part = pending.pop(0)
            entry = self._entries.get("/".join([*done, part]))
            if entry and stat.S_ISLNK(entry.mode):
                target, steps = self._load_within_limit({name: entry})[0].decode(errors="replace"), steps + 1
                if posixpath.isabs(target) or steps > _MAX_LINK_STEPS:
                    raise FileError(name, "is a link that leads out of the source, or in a circle")
                pending[:0] = target.split("/")
            elif part == "..":
                if not done:
                    raise FileError(name, "leads out of the source")
                done.pop()
            elif part not in {"", "."}:
                done.append(part)
        return "/".join(done)


def fetch(source: str | Origin, home: Home, *, revision: str | None = None) -> Fetched:
    """The source as it is now. With the `revision` of an earlier fetch, that same commit, without the network."""
    origin = parse_origin(source, home) if isinstance(source, str) else source
    if origin.kind == "folder":
        return Fetched(origin, None, _bounded(origin, _folder_entries(Path(origin.location))), _read_files)
    if not _GIT_URL.fullmatch(origin.location):
        raise WorkbenchError(f"{mask(origin.location)!r} is not a git URL.")
    if (origin.ref and not _REF.fullmatch(origin.ref)) or (revision and not _COMMIT.fullmatch(revision)):
        raise WorkbenchError(f"{revision or origin.ref!r} is not the name of a branch, tag or commit.")
    store = Store(home, origin.location)
    commit = revision if revision and store.has(revision) else store.download(revision or origin.ref or "HEAD")
    return Fetched(origin, commit, _bounded(origin, store.entries(commit)), store.read)


def as_it_is(folder: Path, home: Home) -> Folder | None:
    """An installed folder, to compare with what was put there; None if it cannot be read whole."""
    try:
        return fetch(Origin("folder", str(folder)), home).folder()
    except FileError:
        return None


def _bounded(origin: Origin, entries: Iterator[tuple[str, Entry]]) -> dict[str, Entry]:
    kept = {}
    for number, (name, entry) in enumerate(entries):
        if number >= MAX_ENTRIES:
            raise FileError(origin.location, f"has more than {MAX_ENTRIES:,} files")
        if not _LEFT_OUT & {*name.lower().replace("\\", "/").split("/")}:
            kept[name] = entry
    return dict(sorted(kept.items()))


def _check_depth(top: object, name: str) -> None:
    if name.count("/") > MAX_DEPTH:
        raise FileError(top, f"has folders more than {MAX_DEPTH} deep")


def _folder_entries(top: Path, prefix: str = "") -> Iterator[tuple[str, Entry]]:
    _check_depth(top, prefix)
    try:
        for entry in [*os.scandir(top)]:
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                yield prefix + entry.name, Entry(status.st_mode, status.st_size, entry.path)
            elif stat.S_ISDIR(status.st_mode) and entry.name != ".git":
                yield from _folder_entries(Path(entry.path), f"{prefix}{entry.name}/")
    except OSError as error:
        raise FileError(top, f"cannot be read: {error.strerror}") from None


def _read_files(entries: list[Entry]) -> list[bytes]:
    try:
        return [
            os.fsencode(Path(each.key).readlink()) if stat.S_ISLNK(each.mode) else Path(each.key).read_bytes()
            for each in entries
        ]
    except OSError as error:
        raise FileError(error.filename, f"cannot be read: {error.strerror}") from None
