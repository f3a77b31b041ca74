"""Carry staged rewrites out on the disk, and put them back."""

from functools import partial

from workbench.errors import ConflictError
from workbench.files import disk
from workbench.files.workspace import Rewrite, text_of

__all__ = ["RewrittenMeanwhileError", "put_back", "write_all"]


class RewrittenMeanwhileError(ConflictError):
    """Another program wrote a file between our reading and replacing it. Working the edit out again may succeed."""


def write_all(rewrites: list[Rewrite]) -> None:
    for rewrite in rewrites:
        last_look = partial(_refuse_if_rewritten, rewrite)
        disk.write_text(rewrite.file, text_of(rewrite.after), private=rewrite.private, last_look=last_look)


def _refuse_if_rewritten(rewrite: Rewrite) -> None:
    """Raise if the file is no longer as we read it: agents rewrite their own files, and take no lock of ours."""
    if disk.read_text(rewrite.file) != text_of(rewrite.before):
        raise RewrittenMeanwhileError(f"{rewrite.file} changed while it was being saved. Nothing was written.")


def put_back(rewrites: list[Rewrite]) -> None:
    """Restore the files that `write_all` got to."""
    for rewrite in reversed(rewrites):
        disk.mend(rewrite.file)
        if disk.read_text(rewrite.file) == text_of(rewrite.after):
            disk.write_text(rewrite.file, text_of(rewrite.before), private=rewrite.private)
