"""The parts of an agent's instructions, as plain data."""

from msgspec import Struct

__all__ = ["InstructionPart"]


class InstructionPart(Struct, frozen=True, kw_only=True):
    """One part of an agent's instructions. `path` is in brackets for a part that is no file."""

    agent: str
    path: str
    kind: str
    scope: str
    bytes: int
    tokens: int
    """An estimate, of what is sent or would be."""
    loaded: bool
    """Whether the first request carries it."""
    reason: str | None
    later: bool = False
    imported_by: str | None = None
    lost_bytes: int = 0
    lost_from_line: int | None = None
    usd_per_month: float | None = None
    sha256: str = ""
    """Of what is sent. In a snapshot it is withheld, and a keyed digest stands for it."""
