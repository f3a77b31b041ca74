"""Files as they are on disk, with edits staged over them in memory."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import Any

from workbench.errors import FileError
from workbench.files import disk, fence
from workbench.files.document import Document, Syntax, syntax_of
from workbench.files.keys import KeyPath
from workbench.files.line_changes import line_changes
from workbench.files.masked_diff import masked_hunks

__all__ = ["Rewrite", "Workspace", "split_lines", "text_of"]

_CONTEXT_LINES = 3


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, only a line feed ends one."""
    return StringIO(text, newline="\n").readlines()


@dataclass(frozen=True)
class Rewrite:
    """One file before and after. None means that it does not exist."""

    file: Path
    before: Document | None
    after: Document | None
    private: bool = True

    @cached_property
    def lines(self) -> tuple[list[str], list[str]]:
        """The old lines and the new."""
        return split_lines(text_of(self.before) or ""), split_lines(text_of(self.after) or "")

    def diff(self) -> str:
        """A unified diff, found on the real lines so that a replaced secret shows, but printed masked."""
        lines = [f"--- {self.file if self.before else '(no file)'}", f"+++ {self.file if self.after else '(no file)'}"]
        lines += masked_hunks(self.before, self.after, line_changes(*self.lines, _CONTEXT_LINES))
        return "".join(f"{line}\n" for line in lines)


class Workspace:
    """Files with staged edits. Each is read once, so that one call sees one state of the disk."""

    def __init__(self) -> None:
        self._read: dict[Path, Document | None] = {}
        self._real_paths: dict[Path, Path] = {}
        self._listings: dict[Path, set[str]] = {}
        self._staged: dict[Path, Rewrite] = {}
        self._stand_ins: dict[Path, Document | None] = {}
        self._deferred: list[Callable[[], Iterable[str]]] = []

    def original(self) -> "Workspace":
        """The same files without the staged edits."""
        other = Workspace()
        other._read, other._real_paths, other._stand_ins = self._read, self._real_paths, self._stand_ins
        other._listings = self._listings
        return other

    def real_path(self, file: Path) -> Path:
        """Where links lead. Each folder is looked at once, since most files share theirs."""
        real = self._real_paths.get(file)
        if real is None:
            # Windows has junctions and short names as well as links.
            if os.name == "nt" or file.name in {"", ".."} or disk.is_link(file):
                real = disk.real_path(file)
            else:
                folder = self.real_path(parent := file.parent)
                real = file if folder == parent else folder / file.name
            self._real_paths[file] = real
        return real

    def names_in(self, folder: Path) -> set[str]:
        """List a folder on disk, once."""
        if folder not in self._listings:
            self._listings[folder] = {file.name for file in disk.files_in(folder, "*")}
        return self._listings[folder]

    def document(self, file: Path, syntax: Syntax | None = None) -> Document | None:
        if fence.refuses(file):
            return None
        # Keyed by where links lead, since two names may be one file.
        real = self.real_path(file)
        if real in self._staged:
            return self._staged[real].after
        return self._stand_ins[real] if real in self._stand_ins else self._on_disk(file, real, syntax)

    def document_or_empty(self, file: Path) -> Document:
        return self.document(file) or Document(str(file), "", syntax_of(file))

    def on_disk(self, file: Path) -> Document | None:
        """The file itself, whatever is staged or stands in for it."""
        return None if fence.refuses(file) else self._on_disk(file, self.real_path(file), None)

    def stand_in(self, file: Path, document: Document | None) -> None:
        """Have readers see this instead of the file. A staged edit is still measured against the disk."""
        self._stand_ins[self.real_path(file)] = document

    def _on_disk(self, file: Path, real: Path, syntax: Syntax | None) -> Document | None:
        if real not in self._read:
            text = disk.read_text(file)
            self._read[real] = None if text is None else Document(str(file), text, syntax or syntax_of(file))
        return self._read[real]

    def data(self, file: Path) -> dict[str, Any]:
        """The file's data; nothing if it is missing or broken."""
        try:
            return document.data if (document := self.document(file)) else {}
        except FileError:
            return {}

    def set_value(self, file: Path, path: KeyPath, value: Any, *, private: bool = True) -> None:
        document = self.document_or_empty(file)
        edited = document.with_value(path, value)
        if edited.text != document.text:
            self._stage(file, edited, private=private)

    def set_text(self, file: Path, text: str | None, *, private: bool = True) -> None:
        existing = self.document(file)
        syntax = existing.syntax if existing else syntax_of(file)
        self._stage(file, None if text is None else Document(str(file), text, syntax), private=private)

    def _stage(self, file: Path, after: Document | None, *, private: bool) -> None:
        try:
            size = len((text_of(after) or "").encode())
        except UnicodeEncodeError:
            raise FileError(file, "would hold half of a Unicode character, which UTF-8 cannot write") from None
        if size > disk.MAX_BYTES:
            raise FileError(file, f"would be larger than the limit of {disk.MAX_BYTES // 1_000_000} MB")
        self._staged[self.real_path(file)] = Rewrite(file, self.on_disk(file), after, private)

    def defer(self, step: Callable[[], Iterable[str]]) -> None:
        """Put a step off until all of a change's edits are staged. It gives notes for the review."""
        self._deferred.append(step)

    def settle(self) -> list[str]:
        steps, self._deferred = self._deferred, []
        return [note for step in steps for note in step()]

    def edited(self) -> set[Path]:
        """The real paths of the files that would change."""
        return {self.real_path(rewrite.file) for rewrite in self.rewrites()}

    def edits_any(self, files: Iterable[Path | None]) -> bool:
        return not self.edited().isdisjoint(self.real_path(file) for file in files if file)

    def rewrites(self) -> list[Rewrite]:
        return [rewrite for rewrite in self._staged.values() if text_of(rewrite.before) != text_of(rewrite.after)]


def text_of(document: Document | None) -> str | None:
    return document.text if document else None
