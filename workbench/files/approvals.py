"""The approved copies: one private record per file, with its secrets cut out and kept in the vault."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from workbench.errors import FileError, WorkbenchError
from workbench.files import disk, fence
from workbench.files.document import Document, syntax_of
from workbench.files.keys import digest
from workbench.files.masking import MASK, document_secrets
from workbench.files.records import encode_record, read_record
from workbench.files.undo_vault import UndoVault
from workbench.files.workspace import Workspace, text_of

if TYPE_CHECKING:
    from workbench.home import Home

__all__ = ["WAITING", "Approval", "Approvals"]

FORMAT_VERSION = 1
WAITING = "it was changed from outside; choose Keep or Undo under Watched files, or with `workbench watch`"
_FOLDER = "approved"


class Approval(Struct, frozen=True):
    """A file as it was last approved."""

    version: int
    file: str
    time: datetime
    state: str
    """The digest of its text."""
    pieces: list[str]
    """The text around its secrets. There are none if it was approved as absent."""
    secrets: list[str]
    """A digest of each secret, by which one that is still in the file is found again."""

    def __post_init__(self) -> None:
        if self.pieces and len(self.pieces) != len(self.secrets) + 1:
            raise ValueError("its pieces and secrets do not add up")

    def matches(self, document: Document | None) -> bool:
        return digest(text_of(document)) == self.state


class Approvals:
    """All of one home's approved copies."""

    def __init__(self, home: "Home") -> None:
        self._home = home
        self._folder = home.data / _FOLDER
        self._vault = UndoVault(home)

    def get(self, file: Path) -> Approval | None:
        return read_record(self._record(file), Approval, FORMAT_VERSION)

    def of(self, file: Path, files: Workspace) -> list[Approval]:
        """Give the approvals of a file under its own name and under the name that it links to."""
        return [*filter(None, map(self.get, {file, files.real_path(file)}))]

    def all(self) -> list[Approval]:
        return [found for found in self._read_all().values() if isinstance(found, Approval)]

    def damaged(self) -> dict[Path, FileError]:
        return {record: found for record, found in self._read_all().items() if isinstance(found, FileError)}

    def _read_all(self) -> dict[Path, Approval | FileError | None]:
        found: dict[Path, Approval | FileError | None] = {}
        for record in disk.files_in(self._folder, "*.json"):
            try:
                found[record] = read_record(record, Approval, FORMAT_VERSION)
            except FileError as error:
                found[record] = error
        return found

    def approve(self, file: Path, document: Document | None) -> None:
        earlier, text = self.get(file), text_of(document) or ""
        ranges = document_secrets(document) if document else []
        edges = [0, *(edge for secret in ranges for edge in secret), len(text)]
        pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)] if document else []
        secrets, state = [text[start:end] for start, end in ranges], digest(text_of(document))
        marks = [digest([state, secret]) for secret in secrets]
        approval = Approval(FORMAT_VERSION, str(file), datetime.now(UTC), state, pieces, marks)
        self._home.private_folder(_FOLDER)
        if secrets:
            # A locked keyring is like none: the copy still serves, and Undo says what it cannot restore.
            with suppress(WorkbenchError):
                self._vault.put(self._vault_name(approval), json.dumps(secrets))
        disk.write_whole(self._record(file), encode_record(self._record(file), approval))
        if earlier and earlier.secrets and earlier.state != state:
            self._vault.delete(self._vault_name(earlier))

    def renew(self, approval: Approval, present: Document | None) -> None:
        """Without a keyring, have an unchanged file's secrets expire counting from now, when it still held them."""
        if approval.secrets and present and not self._vault.has_keyring:
            secrets = [*_secrets_still_in(present, approval).values()]
            with suppress(WorkbenchError):
                self._vault.put(self._vault_name(approval), json.dumps(secrets))

    def keeps_secrets_in_file(self, approval: Approval) -> bool:
        """Say whether a copy's secrets lie in the undo store, for want of a keyring."""
        with suppress(FileError):
            return bool(approval.secrets and self._vault.held_until(self._vault_name(approval)))
        return False

    def forget(self, approval: Approval) -> None:
        disk.write_text(self._record(Path(approval.file)), None)
        if approval.secrets:
            self._vault.delete(self._vault_name(approval))

    def copy(self, approval: Approval, present: Document | None) -> Document | None:
        """The approved text. A secret that is in neither the vault nor the present file is a mask in it."""
        if not approval.pieces:
            return None
        known = _secrets_still_in(present, approval) if present and approval.secrets else {}
        if not known.keys() >= set(approval.secrets):
            with suppress(WorkbenchError):
                kept = json.loads(self._vault.get(self._vault_name(approval)) or "[]")
                known |= {digest([approval.state, secret]): secret for secret in kept}
        fillers = [*(known.get(mark, MASK) for mark in approval.secrets), ""]
        text = "".join(piece + filler for piece, filler in zip(approval.pieces, fillers, strict=True))
        return Document(approval.file, text, syntax_of(Path(approval.file)))

    def hold(self, file: Path, files: Workspace) -> bool:
        """Say whether an outside change to a file of ours waits, and if so have `files` give the approved copy.

        A file that has no copy yet is approved as it is, once it parses and says something.
        """
        # A snapshot is being taken, and the file leads out of its repository.
        if fence.refuses(file):
            return False
        approval = self.get(file)
        if approval is None:
            # Where nothing can be stored, as on a read-only CI machine, the file is simply used.
            with suppress(FileError):
                if (first := files.on_disk(file)) and first.data:
                    self.approve(file, first)
            return False
        try:
            present = files.on_disk(file)
        except FileError:
            present = None
        else:
            if approval.matches(present):
                return False
        files.stand_in(file, self.copy(approval, present))
        return True

    def obstacle(self, file: Path, files: Workspace) -> str | None:
        """Say why a file must not be written for now, if it is watched."""
        # Every layer of every stack is asked about, and hardly any is watched.
        if files.names_in(self._folder).isdisjoint(_record_name(str(name)) for name in (file, files.real_path(file))):
            return None
        try:
            approvals = self.of(file, files)
        except FileError as error:
            return str(error)
        with suppress(FileError):
            if not all(approval.matches(files.on_disk(file)) for approval in approvals):
                return WAITING
        return None

    def _record(self, file: Path) -> Path:
        return self._folder / _record_name(str(file))

    def _vault_name(self, approval: Approval) -> str:
        return f"approved/{digest([str(self._home.data), approval.file, approval.state])}"


@lru_cache(maxsize=4096)
def _record_name(file: str) -> str:
    return f"{digest(file)}.json"


def _secrets_still_in(document: Document, approval: Approval) -> dict[str, str]:
    """The approval's secrets by digest. Any string may be one, since another release may have judged it otherwise."""
    strings = [(span.start + 1, span.end - 1) for span in document.spans if not span.children]
    texts = {document.text[start:end] for start, end in (*document_secrets(document), *strings)}
    by_digest = {digest([approval.state, text]): text for text in texts}
    return {mark: by_digest[mark] for mark in approval.secrets if mark in by_digest}
