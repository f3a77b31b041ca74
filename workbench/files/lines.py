"""Read JSON logs quickly, in bounded memory, from where the last read stopped."""

import json
import os
import re
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import RawIOBase
from itertools import chain, compress, count, repeat
from operator import contains
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec import Struct
from stringzilla import Str

__all__ = ["Cursor", "LineFormat", "decode", "lines_with", "may_hold", "read_lines", "read_whole", "regular_file"]

Record = TypeVar("Record")
OnBadLine = Callable[[int, str], object]
"""Called with a line's number and what is wrong with it."""

MAX_LINE_BYTES = 100_000_000
MAX_WHOLE_FILE_BYTES = 400_000_000
# Small enough to stay in the processor's cache while it is searched.
_BLOCK_BYTES = 1 << 19
# Many callers need only a log's first lines.
_FIRST_BLOCK_BYTES = 1 << 16
_BOM = b"\xef\xbb\xbf"
_NOT_JSON = "it is cut short, or is not JSON"
_buffers = threading.local()


class Cursor(Struct):
    """How far a file has been read."""

    offset: int = 0
    line: int = 0


class LineFormat(Generic[Record]):
    """Which lines to decode, and into what.

    `wants` is a quick test on the raw line, or, quicker still, texts of which a line has to hold one. `matters`
    says whether a line that does not fit `record` is one that we needed, and so has to be reported.
    """

    def __init__(
        self, record: type[Record], wants: Callable[[Any], bool] | tuple[str, ...], matters: Callable[[Any], bool]
    ) -> None:
        self.record = record
        self.decoder = msgspec.json.Decoder(record)
        self.wants = wants
        self.matters = matters


def regular_file(path: str) -> os.stat_result:
    """Give a log's status, or refuse what is no regular file: a pipe would be waited on for ever."""
    status = os.stat(path)  # noqa: PTH116 - a Path for each of many files is slow
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "it is not a regular file" if os.access(path, os.R_OK) else "Permission denied")
    return status


def read_whole(path: str) -> bytes:
    if regular_file(path).st_size > MAX_WHOLE_FILE_BYTES:
        raise OSError(0, f"it is larger than the limit of {MAX_WHOLE_FILE_BYTES // 1_000_000} MB")
    with open(path, "rb") as file:  # noqa: PTH123 - a Path for each of many files is slow
        return file.read()


def decode(data: Any, record: type[Record]) -> Record:
    """One JSON value. A ValueError says what is wrong with it, and never quotes it."""
    try:
        return msgspec.json.decode(data, type=record)
    except (ValueError, TypeError, RecursionError):
        return _decode_leniently(data, record, lambda _: True)  # type: ignore[return-value]


def _decode_leniently(data: Any, record: type[Record], matters: Callable[[Any], bool]) -> Record | None:
    """Decode with the standard parser, which alone accepts the half emoji that JavaScript leaves in a cut string."""
    try:
        value = json.loads(data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data, parse_constant=str)
        if not matters(value):
            return None
        return msgspec.json.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"), type=record)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except msgspec.ValidationError:
        raise
    except (ValueError, TypeError):
        raise ValueError(_NOT_JSON) from None


def lines_with(path: str, record: type[Record], *marks: str, on_bad: OnBadLine = lambda *_: None) -> Iterator[Record]:
    """Decode only the lines that hold one of `marks`."""
    return read_lines(path, LineFormat(record, marks, lambda _: True), Cursor(), on_bad)


def may_hold(path: str, words: str) -> bool:
    """Say whether a string in the log may have all the words, in any case. This is far quicker than decoding it."""
    # Punctuation, and letters outside ASCII, may have been written as escapes.
    spellings = [[word] if word.isascii() else [word, "\\u"] for word in re.findall(r"\w+", words)]
    return any(
        all(any(block.utf8_uncased_search(spelling) >= 0 for spelling in word) for word in spellings)
        for block in _blocks(path, Cursor(), lambda *_: None)
    )


def read_lines(path: str, form: LineFormat[Record], cursor: Cursor, on_bad: OnBadLine) -> Iterator[Record]:
    """The records after the cursor, which moves on with them."""
    decode_line = form.decoder.decode
    for block in _blocks(path, cursor, on_bad):
        lines, first = [*block.split("\n")], cursor.line + 1
        # Lines that we skip are only checked for their braces, which a torn write breaks.
        if block.count("}\n{") != len(lines) - 1 or not (block.startswith("{") and block.endswith("}")):
            lines = _with_braces(lines, first, on_bad)
        for index in _wanted(block, lines, form.wants):
            try:
                record = decode_line(lines[index])
            except (ValueError, RecursionError):
                yield from _second_try(lines[index], first + index, form, on_bad)
            else:
                yield record
        cursor.line += len(lines)


def _wanted(block: Str, lines: list[Str], wants: Callable[[Any], bool] | tuple[str, ...]) -> Iterable[int]:
    """The places of the lines to decode. A test is put to each line only once those before it are dealt with."""
    if callable(wants):
        return (index for index, line in enumerate(lines) if len(line) and wants(line))
    found = [compress(count(), map(contains, lines, repeat(mark))) for mark in wants if mark in block]
    return found[0] if len(found) == 1 else sorted(set(chain(*found)))


def _second_try(line: Str, number: int, form: LineFormat[Record], on_bad: OnBadLine) -> list[Record]:
    try:
        record = _decode_leniently(bytes(line), form.record, form.matters)
    except ValueError as error:
        on_bad(number, str(error))
        return []
    return [] if record is None else [record]


def _with_braces(lines: list[Str], first: int, on_bad: OnBadLine) -> list[Str]:
    """The lines, of which each that cannot be an object is emptied."""
    whole = []
    for number, line in enumerate(lines, first):
        text = bytes(line).strip()
        is_whole = text.startswith(b"{") and text.endswith(b"}")
        whole.append(line if is_whole else Str(""))
        if text and not is_whole:
            on_bad(number, _NOT_JSON)
    return whole


@contextmanager
def _opened(path: str, offset: int) -> Iterator[RawIOBase]:
    regular_file(path)
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of many files is slow
        if not path.endswith(".zst"):
            file.seek(offset)
            yield file
            return
        import zstandard

        try:
            yield cast("RawIOBase", zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
        except zstandard.ZstdError as error:
            raise OSError(0, f"damaged Zstandard data ({error})") from None


@contextmanager
def _spare_buffer() -> Iterator[bytearray]:
    """Lend one buffer to all files, since fresh memory for each would cost more than the reading."""
    buffer = _buffers.__dict__.pop("spare", None) or bytearray(_BLOCK_BYTES)
    try:
        yield buffer
    finally:
        _buffers.spare = buffer


def _blocks(path: str, cursor: Cursor, on_bad: OnBadLine) -> Iterator[Str]:
    """Runs of whole lines, without the last line feed. A half-written last line is left for next time."""
    filled, room, is_overlong = 0, _FIRST_BLOCK_BYTES, False

    def text(end: int) -> Str:
        start = len(_BOM) if cursor.offset == 0 and buffer.startswith(_BOM) else 0
        return Str(memoryview(buffer)[buffer.find(b"\n") if is_overlong else start : end])

    with _opened(path, cursor.offset) as stream, _spare_buffer() as buffer:
        while gained := stream.readinto(memoryview(buffer)[filled : filled + room]):
            filled, room = filled + gained, _BLOCK_BYTES
            if (end := buffer.rfind(b"\n", filled - gained, filled)) >= 0:
                yield text(end)
                buffer[: filled - end - 1] = buffer[end + 1 : filled]
                cursor.offset, filled, is_overlong = cursor.offset + end + 1, filled - end - 1, False
            elif is_overlong or filled > MAX_LINE_BYTES:
                if not is_overlong:
                    on_bad(cursor.line + 1, f"it is longer than the limit of {MAX_LINE_BYTES // 1_000_000} MB")
                cursor.offset, filled, is_overlong = cursor.offset + filled, 0, True
            elif filled == len(buffer):
                buffer = buffer + bytes(min(filled, MAX_LINE_BYTES + 1 - filled))  # noqa: PLW2901
        is_packed = path.endswith(".zst")
        if filled and (is_packed or not _may_go_on(bytes(text(filled)))):
            yield text(filled)
            # Its line feed is still to come, and will count as a line.
            cursor.offset, cursor.line = cursor.offset + filled, cursor.line - 1
        elif is_packed and not cursor.offset:
            raise OSError(0, "its Zstandard data is cut short")


def _may_go_on(last_line: bytes) -> bool:
    try:
        decode(last_line, msgspec.Raw)
    except ValueError:
        return last_line.lstrip().startswith(b"{")
    return False
