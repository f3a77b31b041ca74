"""The three forms of a compaction threshold, as Zed and the profile write it."""

import re
from typing import Any, Literal, NamedTuple

__all__ = ["FALLBACK", "SMALLEST_WINDOW", "Threshold", "parse_threshold"]

FALLBACK = "90%"
SMALLEST_WINDOW = 80_000
"""A model with a smaller context window is never compacted automatically."""


class Threshold(NamedTuple):
    """A share of the context window, a number of tokens used, or a number of tokens left."""

    amount: float
    unit: Literal["percent", "used", "left"]

    def tokens(self, window: int | None) -> int | None:
        """How many tokens are in use when it trips; None if that takes a window and there is none."""
        if self.unit == "used":
            return int(self.amount)
        if window is None:
            return None
        return round(window * self.amount / 100) if self.unit == "percent" else max(window - int(self.amount), 0)


def parse_threshold(value: Any) -> Threshold | None:
    """Read a threshold, or give None for one that Zed rejects."""
    text = str(value).strip()
    if share := re.fullmatch(r"(\d++\.?\d*+|\.\d++)\s*%", text):
        return Threshold(float(share[1]), "percent") if 0 < float(share[1]) <= 100 else None  # noqa: PLR2004
    if re.fullmatch(r"[+-]?\d{1,19}", text) and (tokens := int(text)):
        return Threshold(abs(tokens), "used" if tokens > 0 else "left")
    return None
