"""The three forms of Zed's compaction threshold."""

import re
from typing import Any, Literal, NamedTuple

__all__ = ["FALLBACK", "Threshold", "parse_threshold"]

FALLBACK = "90%"


class Threshold(NamedTuple):
    """A share of the context window, a number of tokens used, or a number of tokens left."""

    amount: float
    unit: Literal["percent", "used", "left"]


def parse_threshold(value: Any) -> Threshold | None:
    """None for what Zed rejects."""
    text = str(value).strip()
    if share := re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*%", text):
        return Threshold(float(share[1]), "percent") if 0 < float(share[1]) <= 100 else None  # noqa: PLR2004
    if re.fullmatch(r"[+-]?\d+", text) and (tokens := int(text)):
        return Threshold(abs(tokens), "used" if tokens > 0 else "left")
    return None
