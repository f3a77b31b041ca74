"""What Undo writes when the approved copy has lost secrets. A mask is never saved."""

from contextlib import suppress

from msgspec import UNSET

from workbench.errors import FileError
from workbench.files.approvals import Approval
from workbench.files.document import Document
from workbench.files.keys import KeyPath, lookup
from workbench.files.masking import MASK, mask_key
from workbench.files.spans import line_at

__all__ = ["restorable"]

_LOST = "The workbench no longer keeps the approved secret"


def restorable(
    approval: Approval, copy: Document | None, present: Document | None
) -> tuple[Document | None, list[str]]:
    """The text that can be put back, and a line on each part that cannot."""
    if copy is None or approval.matches(copy):
        return copy, []
    now, limits = {}, []
    with suppress(FileError):
        now = present.data if present else {}
    with suppress(FileError):
        for path in _masked_keys(copy.data, ()):
            value = lookup(now, path)
            copy = copy.with_value(path, value)
            outcome = "leaves it out" if value is UNSET else "leaves it as it is now"
            limits.append(f"{_LOST} in {mask_key(path)}, so Undo {outcome}.")
    if MASK in copy.text:
        limits.append(f"{_LOST} on line {line_at(copy.text, copy.text.index(MASK))}, so Undo leaves it out.")
    return Document(copy.name, copy.text.replace(MASK, ""), copy.syntax), limits


def _masked_keys(value: object, path: KeyPath) -> list[KeyPath]:
    """A list counts as one value, since its items may only make sense together."""
    if isinstance(value, dict) and MASK not in repr(path):
        return [found for name, each in value.items() for found in _masked_keys(each, (*path, name))]
    return [path] if MASK in repr([path, value]) else []
