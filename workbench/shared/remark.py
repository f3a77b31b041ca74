"""A line of text with a tone, which adapters and features both give."""

from typing import Literal

from msgspec import Struct

__all__ = ["Remark"]


class Remark(Struct, frozen=True):
    """A line that a feature adds under a row."""

    text: str
    tone: Literal["", "warning", "success"] = ""
