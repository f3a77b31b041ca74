"""Turn a usage export into ledger rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from itertools import islice
from typing import Any

import msgspec

from workbench.agents.usage import CALENDAR_DAY, Progress, Reading, Tags, hashed
from workbench.errors import FileError, WorkbenchError
from workbench.spend import sheets
from workbench.spend.days import zone_named
from workbench.spend.ledger import Part
from workbench.spend.sheets import CellError

__all__ = ["read_export"]

# Headers, without case, punctuation, or the word "tokens".
_HEADERS = {
    "date": ("date", "day", "timestamp", "datetime", "createdat", "usagedate", "time"),
    "time": ("time",),
    "model": ("model", "modelname", "modelid"),
    "input": ("input", "inputwocachewrite", "uncachedinput", "prompt"),
    "output": ("output", "completion"),
    "cache_read": ("cacheread", "cachereads", "cachereadinput"),
    "cache_write": ("cachewrite", "cachewrites", "inputwcachewrite", "cachecreation", "cachecreationinput"),
    "requests": ("requests",),
    "cost": ("cost", "amount", "spend", "price", "totalcost", "credits", "creditsused"),
    "unit": ("currency", "unit"),
    "project": ("project", "repository", "repo"),
    "session": ("session", "sessionid", "conversation", "conversationid"),
}
_COUNTS = ("input", "output", "cache_read", "cache_write")
_SYMBOLS = {"$": "USD", "us$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "credit": "credits", "credits": "credits"}
_UNIT_IN_HEADER = re.compile(
    r"(?i)^(cost|amount|spend|price|total.?cost)[\s_(\[]+(?:in\s+)?([a-z]{3}|credits|[$€£₹])\W*$"
)
_NO_FIGURE = {"", "-", "–", "—", "n/a", "na", "null", "none", "nan", "#n/a", "included", "free"}
_SUMMARY_ROW = re.compile(r"(?i)(?:grand |sub)?total|sum\b|#")
_ROWS_ABOVE_HEADER = 50
_LIKELY_YEARS = range(2000, 2200)
_LARGEST = 2**31


@dataclass(frozen=True)
class _Layout:
    columns: dict[str, int]
    unit: str
    zone: tzinfo | None
    day_first: bool | None
    decimal: str | None


def read_export(  # noqa: PLR0913
    name: str,
    content: bytes,
    agent: str,
    *,
    unit: str | None = None,
    tz: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> tuple[str, Part]:
    """An id that the same data always gets, and the rows. One unreadable cell refuses the whole file."""
    if not re.fullmatch(r"\w[\w .-]{0,39}", agent):
        raise WorkbenchError("Name the tool in up to 40 letters, digits, spaces, dots or dashes.")
    reading, seen = Reading(name, Progress()), Counter[str]()
    for table in sheets.tables(name, content):
        rows = enumerate(map(_tidy, table), 1)
        header = next((row for _, row in islice(rows, _ROWS_ABOVE_HEADER) if _columns(row)), None)
        if header is None:
            continue
        columns, body = _columns(header), [*_body(name, header, rows)]
        dates, costs = ([row[columns[key]] for _, row in body if key in columns] for key in ("date", "cost"))
        try:
            layout = _Layout(
                columns,
                _header_unit(header[columns["cost"]] if "cost" in columns else "") or _unit(unit or "USD"),
                zone_named(tz),
                sheets.dates_are_day_first(dates) if day_first is None else day_first,
                decimal or sheets.decimal_mark(costs),
            )
        except CellError as error:
            raise WorkbenchError(f"{unit!r} {error}.") from None
        for number, row in body:
            _Row(name, number, row, layout).add_to(reading, agent, seen)
    for problem in reading.progress.problems:
        raise FileError(name, problem.removesuffix(", and is left out"))
    if not reading.rows:
        raise FileError(name, "has no usage: it needs a header with a date, and tokens, a cost or credits, then rows")
    identity = f"{hashed(repr(sorted(seen.items()))):016x}"[:10]
    return identity, Part(msgspec.msgpack.encode([*reading.tags]), bytes(reading.rows))


def _tidy(row: list[Any]) -> list[Any]:
    return [unicodedata.normalize("NFC", cell.strip()) if isinstance(cell, str) else cell for cell in row]


def _columns(row: list[Any]) -> dict[str, int]:
    """Which column is which, if this row is a header."""
    names = [re.sub(r"(?i)tokens?|\(?utc\)?|[\W_]", "", _UNIT_IN_HEADER.sub(r"\1", str(cell))).lower() for cell in row]
    columns = {
        key: names.index(found)
        for key, spellings in _HEADERS.items()
        if (found := next((each for each in spellings if each in names), None))
    }
    if columns.get("time") == columns.get("date"):
        columns.pop("time", None)
    return columns if "date" in columns and columns.keys() & {"cost", *_COUNTS} else {}


def _body(name: str, header: list[Any], rows: Iterable[tuple[int, list[Any]]]) -> Iterator[tuple[int, list[Any]]]:
    """The rows of data, each with its number and no shorter than the header."""
    for number, row in rows:
        if _swallows_cells(row, len(header)):
            raise FileError(
                name, f"row {number} has further cells or rows inside a cell; is a quote left open?", number
            )
        if _is_data(row, header):
            if any(cell != "" for cell in row[len(header) :]):
                raise FileError(name, f"row {number} has more cells than the header; is a comma unquoted?", number)
            yield number, row + [""] * len(header)


def _swallows_cells(row: list[Any], width: int) -> bool:
    """After a quote that is never closed, the rest of the row and the rows below are read as one cell."""

    def has(line: str, delimiters: int) -> bool:
        return delimiters in map(line.count, sheets.DELIMITERS) and bool(re.search(r"\d", line))

    below = (line for cell in row if isinstance(cell, str) and "\n" in cell for line in cell.split("\n")[1:])
    is_short = 0 < len(row) < width
    return (is_short and has(str(row[-1]), width - len(row))) or any(has(line, width - 1) for line in below)


def _is_data(row: list[Any], header: list[Any]) -> bool:
    filled = [cell for cell in row if cell != ""]
    is_note = len(filled) == 1 and isinstance(filled[0], str) and not filled[0][0].isdigit()
    return bool(filled) and not is_note and row != header and not _SUMMARY_ROW.match(str(filled[0]))


def _header_unit(header: str) -> str | None:
    found = _UNIT_IN_HEADER.match(header)
    return "credits" if header.lower().startswith("credits") else _unit(found[2]) if found else None


def _unit(text: str) -> str:
    if not (text.lower() in _SYMBOLS or re.fullmatch(r"[A-Za-z]{3}", text)):
        raise CellError("is not an amount in credits or in a currency given by its sign or three-letter code")
    return _SYMBOLS.get(text.lower(), text.upper())


class _Row:
    def __init__(self, file: str, number: int, cells: list[Any], layout: _Layout) -> None:
        self._file, self._number, self._layout = file, number, layout
        self._cells = {key: cells[index] for key, index in layout.columns.items()}
        self._current = "date"

    def add_to(self, reading: Reading, agent: str, seen: Counter[str]) -> None:
        try:
            moment, flags = self._moment()
            fresh, output, read, write = counts = [self._count(key) for key in _COUNTS]
            requests = self._count("requests", is_exact=False) or 1
            cost, unit = self._cost()
        except CellError as error:
            cause = f"row {self._number}, {self._current}: {str(self._cells[self._current])[:40]!r} {error}"
            raise FileError(self._file, cause, self._number) from None
        model, project, session = (str(self._cells.get(key, "")) for key in ("model", "project", "session"))
        is_one_request = requests == 1 and not flags
        tags = Tags(model, session, cwd=project, grain="request" if is_one_request else "import", unit=unit)
        # Exports overlap, so a row is known by its content; equal rows in one file are numbered.
        content = f"{agent} {moment} {model} {project} {session} {counts} {cost} {unit}"
        seen[content] += 1
        key = hashed(f"{content} {seen[content]}")
        reading.add(key, moment, tags, (fresh, output, read, write), reported=cost, requests=requests, flags=flags)

    def _cell(self, key: str) -> Any:
        self._current = key
        return self._cells.get(key, "")

    def _moment(self) -> tuple[float, int]:
        moment = sheets.read_moment(self._cell("date"), day_first=self._layout.day_first)
        if not isinstance(moment, datetime) and (clock := self._cells.get("time", "")) != "":
            moment = sheets.read_moment(f"{moment} {clock}", day_first=False)
        if moment.year not in _LIKELY_YEARS:
            raise CellError("is not a likely date")
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time(12), UTC).timestamp(), CALENDAR_DAY
        return (moment if moment.tzinfo else moment.replace(tzinfo=self._layout.zone)).timestamp(), 0

    def _count(self, key: str, *, is_exact: bool = True) -> int:
        cell = self._cell(key)
        if str(cell).lower() in _NO_FIGURE:
            return 0
        number, around = sheets.read_number(cell, None, whole=True)
        if number is None or around or not 0 <= number < _LARGEST * (1000 if is_exact else 1):
            raise CellError("is not a count")
        if is_exact and not number.is_integer():
            raise CellError("is not a whole number")
        return round(number)

    def _cost(self) -> tuple[float | None, str]:
        unit = _unit(str(named)) if (named := self._cell("unit")) else self._layout.unit
        cell = self._cell("cost")
        if str(cell).lower() in _NO_FIGURE:
            return None, unit
        amount, around = sheets.read_number(cell, self._layout.decimal)
        if amount is None or not abs(amount) < _LARGEST:
            raise CellError("is not an amount")
        # Many currencies use the dollar sign, so a unit that is named beats it.
        return amount, _unit(around) if around and around != "$" else "USD" if around and unit == "credits" else unit
