"""Read and edit the variables of a `.env` file, through python-dotenv's parser."""

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.files.spans import BOM, newline_of

if TYPE_CHECKING:
    from dotenv.parser import Binding

__all__ = ["env_values", "is_env_file", "value_ranges", "with_env_value"]


def is_env_file(name: str) -> bool:
    base = re.split(r"[/\\]", name)[-1]
    return base.endswith((".env", ".envrc")) or base.startswith(".env.")


def env_values(text: str) -> dict[str, str]:
    """The variables as written: a reference to another is not filled in."""
    entries = _entries(text.replace("\r\n", "\n"))
    return {entry.key: entry.value for _, entry in entries if entry.key and entry.value is not None}


def value_ranges(text: str) -> list[tuple[int, int]]:
    """All that may be part of a value: what follows an entry's first `=`, or a whole line that is no entry."""
    ranges = []
    for start, entry in _entries(text):
        written = entry.original.string.rstrip()
        if "=" in written:
            ranges.append((start + _value_start(written), start + len(written)))
        elif entry.key or entry.error:
            ranges.append((start + len(written) - len(written.lstrip()), start + len(written)))
    return [(start, end) for start, end in ranges if start < end]


def with_env_value(text: str, name: str, written: str) -> str:
    """The text with `written` after each `name=`, or on a new last line. Other bytes stay, comments included."""
    entries = [(start, entry) for start, entry in _entries(text) if entry.key == name and entry.value is not None]
    edited = text
    for start, entry in reversed(entries):
        first, last = _value_range(entry)
        # After an empty value, a comment would touch the new one and become part of it.
        gap = " " if text.startswith("#", start + last) else ""
        edited = edited[: start + first] + written + gap + edited[start + last :]
    if not entries:
        ending = newline_of(text)
        edited += f"{'' if text.removeprefix(BOM)[-1:] in {'', ending[-1]} else ending}{name}={written}{ending}"
    before, after = env_values(text), env_values(edited)
    if name not in after or before | {name: after[name]} != after:
        raise WorkbenchError(f"{name} cannot be stored without disturbing other values. Is a quote left open?")
    return edited


def _entries(text: str) -> Iterator[tuple[int, "Binding"]]:
    """Each entry, comment or faulty line, with where its text starts."""
    from dotenv.parser import parse_stream

    body = text.removeprefix(BOM)
    start = len(text) - len(body)
    for entry in parse_stream(io.StringIO(body)):
        yield start, entry
        start += len(entry.original.string)


def _value_start(entry: str) -> int:
    return len(entry) - len(entry.partition("=")[2].lstrip(" \t"))


def _value_range(entry: "Binding") -> tuple[int, int]:
    """Where the value is in the entry's own text, with its quotes."""
    from dotenv.parser import Reader, parse_value

    written = entry.original.string
    start = _value_start(written)
    if not written.startswith(("'", '"'), start):
        return start, start + len(entry.value or "")
    reader = Reader(io.StringIO(written[start:]))
    parse_value(reader)
    return start, start + reader.position.chars
