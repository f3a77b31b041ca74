"""Ways to make someone else's text safe to show, send or store."""

import re
from typing import Any

__all__ = ["encodable", "from_legible", "legible", "printable", "visible", "without_unseen"]

# Control characters, separators, changes of direction and half characters.
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def visible(text: str, keep: str = "") -> str:
    """Spell out the characters that drive a terminal, or hide or reorder text, apart from those in `keep`."""
    return _UNSEEN.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def without_unseen(text: str) -> str:
    """Drop what `visible` spells out, apart from tabs and line breaks, so that it cannot split a secret in two."""
    return _UNSEEN.sub(lambda found: found[0] if found[0] in "\t\n" else "", text)


def printable(text: str) -> str:
    """Put a space for each character of a remote message that is neither printable nor a line break."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def encodable(text: str) -> str:
    """Put a question mark for each half character, which neither UTF-8 nor JSON can carry."""
    return text.encode(errors="replace").decode()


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
