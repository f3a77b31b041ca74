"""Carry staged rewrites out on the disk, and put them back."""

from functools import partial

from workbench.errors import ConflictError
from workbench.files import disk
from workbench.files.workspace import Rewrite, text_of

__all__ = ["RewrittenMeanwhileError", "put_back", "write_all"]


class RewrittenMeanwhileError(ConflictError):
    """Another program wrote a file between our reading and replacing it. Working the edit out again may succeed."""


def write_all(rewrites: list[Rewrite]) -> None:
    for each in rewrites:
        disk.write_text(each.file, text_of(each.after), private=each.private, last_look=partial(_look, each))


def _look(rewrite: Rewrite) -> None:
    """Agents rewrite their own files, and take no lock of ours."""
    if disk.read_text(rewrite.file) != text_of(rewrite.before):
        raise RewrittenMeanwhileError(f"{rewrite.file} changed while it was being saved. Nothing was written.")


def put_back(rewrites: list[Rewrite]) -> None:
    """Those that `write_all` got to."""
    for each in reversed(rewrites):
        disk.mend(each.file)
        if disk.read_text(each.file) == text_of(each.after):
            disk.write_text(each.file, text_of(each.before), private=each.private)
