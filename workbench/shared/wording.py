"""Figures and names in words, as pages, commands and reports share them."""

import re
from typing import Any

__all__ = ["from_legible", "legible", "money", "plural"]

_CENT = 0.01
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def legible(value: Any) -> Any:
    """Text or plain data that UTF-8 can hold: a byte of a file's name that is not UTF-8 is spelled as an escape."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {legible(key): legible(member) for key, member in value.items()}
    if isinstance(value, list):
        return [*map(legible, value)]
    return tuple(map(legible, value)) if type(value) is tuple else value


def from_legible(name: str) -> str:
    """The file's name that `legible` spelled this way."""
    return _ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), name)


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def money(usd: float) -> str:
    return f"${usd:,.2f}" if abs(usd) >= _CENT or not usd else f"${usd:.4f}"
