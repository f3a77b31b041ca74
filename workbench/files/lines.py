"""Read JSON-lines logs quickly, in bounded memory, from where the last read stopped."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import RawIOBase
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec import Struct
from stringzilla import Str

__all__ = ["Cursor", "LineFormat", "LineLog"]

Record = TypeVar("Record")

# Small enough to stay in the processor's cache while it is searched.
_BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 100_000_000
_buffers = threading.local()
_BOM = b"\xef\xbb\xbf"
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Cursor(Struct):
    """How far a file has been read."""

    offset: int = 0
    line: int = 0


class LineFormat(Generic[Record]):
    """Which lines to decode, and into what.

    `wants` is a quick test on the raw line. `matters` says whether a line that does not fit `record`
    is one that we needed, and so has to be reported.
    """

    def __init__(self, record: type[Record], wants: Callable[[Any], bool], matters: Callable[[Any], bool]) -> None:
        self.decoder = msgspec.json.Decoder(record)
        self.wants = wants
        self.matters = matters


class LineLog:
    """One file. `bad_lines` gathers the numbers of lines that could not be read."""

    def __init__(self, path: str, cursor: Cursor) -> None:
        self.path = path
        self.cursor = cursor
        self.bad_lines: set[int] = set()

    def records(self, form: LineFormat[Record]) -> Iterator[Record]:
        wants, decode = form.wants, form.decoder.decode
        for block in self._blocks():
            lines = block.split("\n")
            # Lines that we skip are only checked for their braces, which a torn write breaks.
            if block.count("}\n{") != len(lines) - 1 or not (block.startswith("{") and block.endswith("}")):
                self.bad_lines |= {self.cursor.line + n for n, line in enumerate(lines, 1) if _is_torn(bytes(line))}
            for number, line in enumerate(lines, self.cursor.line + 1):
                if wants(line):
                    try:
                        yield decode(line)
                    except _UNREADABLE:
                        yield from self._second_try(bytes(line), number, form)
            self.cursor.line += len(lines)

    def _second_try(self, line: bytes, number: int, form: LineFormat[Record]) -> Iterator[Record]:
        """JavaScript writes half an emoji where it cuts a string, which only the standard parser accepts."""
        try:
            data = json.loads(line) if line.strip() else {}
            if isinstance(data, dict) and form.matters(data):
                yield msgspec.convert(data, form.decoder.type)
        except (ValueError, RecursionError):
            self.bad_lines.add(number)

    @contextmanager
    def _open(self) -> Iterator[RawIOBase]:
        with open(self.path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of many files is slow
            if not self.path.endswith(".zst"):
                file.seek(self.cursor.offset)
                yield file
                return
            import zstandard

            try:
                yield cast("RawIOBase", zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
            except zstandard.ZstdError as error:
                raise OSError(0, f"damaged Zstandard data ({error})") from None

    def _blocks(self) -> Iterator[Str]:
        """Runs of whole lines, without the last line feed. A half-written last line is left for next time."""
        # One buffer for all files: fresh memory for each read would cost more than the reading.
        buffer = _buffers.__dict__.pop("spare", None) or bytearray(_BLOCK_BYTES)
        filled = skipped = 0
        with self._open() as stream:
            while count := stream.readinto(memoryview(buffer)[filled:]):
                filled += count
                end = buffer.rfind(b"\n", 0, filled)
                if end >= 0:
                    yield Str(b"overlong" + buffer[buffer.find(b"\n") : end]) if skipped else self._text(buffer, end)
                    self.cursor.offset += skipped + end + 1
                    buffer[: filled - end - 1] = buffer[end + 1 : filled]
                    filled, skipped = filled - end - 1, 0
                elif filled > MAX_LINE_BYTES:
                    filled, skipped = 0, skipped + filled
                elif filled == len(buffer):
                    buffer = buffer + bytes(min(filled, MAX_LINE_BYTES + 1 - filled))
        if filled and not skipped and _is_json(bytes(buffer[:filled])):
            yield self._text(buffer, filled)
            self.cursor.offset += filled
            # Its line feed is still to come, and will count as a line.
            self.cursor.line -= 1
        if len(buffer) == _BLOCK_BYTES:
            _buffers.spare = buffer

    def _text(self, buffer: bytearray, end: int) -> Str:
        start = len(_BOM) if self.cursor.offset == 0 and buffer.startswith(_BOM) else 0
        return Str(memoryview(buffer)[start:end])


def _is_torn(line: bytes) -> bool:
    line = line.strip()
    return bool(line) and not (line.startswith(b"{") and line.endswith(b"}"))


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
