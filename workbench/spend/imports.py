"""Turn a usage export into ledger rows, and say what was used and left out."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any, Literal

import msgspec

from workbench.agents.facets.usage import CALENDAR_DAY, NAMES_USER, Progress, Reading, Tags, hashed
from workbench.errors import FileError, WorkbenchError
from workbench.shared.wording import plural
from workbench.spend import sheets
from workbench.spend.days import zone_named
from workbench.spend.export_columns import COUNT_COLUMNS, MEANINGS, columns_of, plain, unit_in_heading, unit_named
from workbench.spend.export_rows import ExportRow, Layout, Row
from workbench.spend.import_periods import Origin, Period, second_of
from workbench.spend.ledger import Part
from workbench.spend.sheets import CellError

__all__ = ["Export"]

_Numbered = tuple[int, list[Any]]
_Grain = Literal["request", "run", "import"]

_SUMMARY_LABEL = re.compile(r"(?i)(?:grand |sub-?)?total|sum\b|#")
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?|sum):?")
_ROWS_ABOVE_HEADER = 50
_LARGEST_PROMPT = 2_000_000
_DAYS_AT_ONE_TIME = 3
# No price is found for this name, not even the user's own, so the cost of 0 stands.
_NOT_BILLED = "(no charge)"


class Export:
    """An exported file, read into ledger rows. One unreadable cell refuses the whole file."""

    def __init__(  # noqa: PLR0913
        self,
        name: str,
        content: bytes,
        tool: str,
        *,
        unit: str | None = None,
        tz: str | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
    ) -> None:
        self._name, self._tool = name, tool.casefold()
        try:
            self._given = Layout({}, unit_named(unit or "USD"), zone_named(tz), day_first, decimal)
        except CellError as error:
            raise WorkbenchError(f"{unit!r} {error}.") from None
        self._reading, self._seen = Reading(name, Progress()), Counter[str]()
        self.period, self.origin = Period(), Origin()
        self.columns: dict[str, str] = {}
        self.unused_columns: list[str] = []
        self.left_out = Counter[str]()
        self.assumptions: list[str] = []
        for table in sheets.tables(name, content):
            rows = enumerate(map(_tidy, table), 1)
            if header := next((row for _, row in islice(rows, _ROWS_ABOVE_HEADER) if columns_of(row)), None):
                self._read_table(header, rows)
        for problem in self._reading.progress.problems:
            raise FileError(name, problem.removesuffix(", and is left out"))
        if not self._reading.rows:
            cause = "has no usage: it needs a header with a date, and tokens, a cost or credits, then rows"
            raise FileError(name, cause)
        self.id = f"{hashed(repr(sorted(self._seen.items()))):016x}"[:10]
        """The same data always gets the same id."""
        self.part = Part(msgspec.msgpack.encode([*self._reading.tags]), bytes(self._reading.rows))

    def _read_table(self, header: list[Any], rows: Iterable[_Numbered]) -> None:
        columns = columns_of(header)
        body = [*self._body(header, columns, rows)]
        layout = self._layout(header, columns, body)
        records = self._without_subtotals(body, [Row(self._name, *row, layout).read() for row in body])
        self._note_source(header, layout, body)
        if not records:
            return
        grain, is_daily = _grain(header, columns, records)
        holds_cache = _input_holds_cache(columns, records)
        if holds_cache is not None:
            cached, fresh = header[columns.get("cached", columns.get("cache_read", 0))], header[columns["input"]]
            self.assumptions.append(f"{cached} is counted {'as part of' if holds_cache else 'on top of'} {fresh}.")
        if free := sum(record.is_free for record in records):
            self.assumptions.append(f"The file marks {plural(free, 'row')} as not charged.")
        for record in records:
            self._add(record, layout, grain, is_daily=is_daily, holds_cache=bool(holds_cache))

    def _body(self, header: list[Any], columns: dict[str, int], rows: Iterable[_Numbered]) -> Iterator[_Numbered]:
        """Give the rows of data, each with its number and no shorter than the header."""
        for number, row in rows:
            if _swallows_cells(row, len(header)):
                cause = f"row {number} has further cells or rows inside a cell; is a quote left open?"
                raise FileError(self._name, cause, number)
            if all(cell == "" for cell in row):
                continue
            padded = row + [""] * len(header)
            if reason := "a repeated header" if row == header else _why_not_data(padded, columns):
                self.left_out[reason] += 1
            elif any(cell != "" for cell in row[len(header) :]):
                cause = f"row {number} has more cells than the header; is a comma unquoted?"
                raise FileError(self._name, cause, number)
            else:
                yield number, padded

    def _layout(self, header: list[Any], columns: dict[str, int], body: list[_Numbered]) -> Layout:
        given = self._given
        dates = [row[columns["date"]] for _, row in body]
        money = [columns[key] for key in ("cost", "price") if key in columns]
        is_utc = any(re.search(r"(?i)utc", str(header[columns[key]])) for key in ("date", "time") if key in columns)
        return Layout(
            columns,
            unit_in_heading(str(header[money[0]]) if money else "") or given.unit,
            UTC if is_utc else given.zone,
            sheets.dates_are_day_first(dates) if given.day_first is None else given.day_first,
            given.decimal or sheets.decimal_mark([row[place] for _, row in body for place in money]),
        )

    def _without_subtotals(self, body: list[_Numbered], records: list[ExportRow]) -> list[ExportRow]:
        """Drop each dated row called Total that adds up its day's rows or all. Others are a project's or a user's."""
        is_called_total = [any(isinstance(cell, str) and _TOTAL.fullmatch(cell) for cell in row) for _, row in body]
        if not any(is_called_total):
            return records
        sums: defaultdict[date | None, list[float]] = defaultdict(lambda: [0, 0])
        marked = [*zip(records, is_called_total, strict=True)]
        for record, is_total in marked:
            for scope in () if is_total else (_day_of(record.when), None):
                sums[scope][0] += sum(record.counts.values())
                sums[scope][1] += record.cost or 0

        def adds_up(record: ExportRow) -> bool:
            own = sum(record.counts.values())
            others = (sums[scope] for scope in (_day_of(record.when), None) if scope in sums)
            return any(
                own in {0, tokens} and math.isclose(record.cost or 0, cost, rel_tol=0.005, abs_tol=0.01)
                for tokens, cost in others
            )

        kept = [record for record, is_total in marked if not (is_total and adds_up(record))]
        self.left_out += Counter({"a total": len(records) - len(kept)})
        return kept

    def _note_source(self, header: list[Any], layout: Layout, body: list[_Numbered]) -> None:
        columns, origin = layout.columns, self.origin
        self.columns |= {str(header[place]): MEANINGS.get(key, key) for key, place in columns.items()}
        self.unused_columns += [
            str(heading) or f"column {place + 1}"
            for place, heading in enumerate(header)
            if place not in columns.values() and (heading != "" or any(row[place] != "" for _, row in body))
        ]
        cells = [row[: len(header)] for _, row in body]
        origin.digest = f"{hashed(f'{origin.digest} {cells}'):016x}"
        origin.owner_heading = next((plain(header[columns[key]]) for key in ("user", "account") if key in columns), "")

    def _add(self, record: ExportRow, layout: Layout, grain: _Grain, *, is_daily: bool, holds_cache: bool) -> None:
        def dated(when: date) -> date:
            return _day_of(when) if is_daily else when

        given = defaultdict(int, record.counts)
        read = given["cache_read"] + given["cached"]
        fresh = given["uncached"] + max(given["input"] - (read if holds_cache else 0), 0)
        output, write = given["output"], given["cache_write"] + given["cache_write_1h"]
        is_timed, second = isinstance(dated(record.when), datetime), second_of(dated(record.when))
        tags = Tags(
            record.model,
            record.session,
            cwd=record.project,
            billed_model=_NOT_BILLED if record.is_free else "",
            grain=grain if is_timed and record.requests == 1 else "import",
            unit=record.unit,
        )
        # A row is known by its content, as in earlier releases' snapshots; equal rows in one file are numbered.
        names = f"{record.model} {record.project} {record.session}"
        figures = f"{[fresh, output, read, write]} {record.cost} {record.unit}"
        content = f"{self._tool} {second} {names} {figures} {record.owner}".rstrip()
        self._seen[content] += 1
        self._reading.add(
            hashed(f"{content} {self._seen[content]}"),
            second,
            tags,
            (fresh, output, read, write),
            cache_write_1h=given["cache_write_1h"],
            reported=record.cost,
            requests=record.requests,
            flags=(0 if is_timed else CALENDAR_DAY) | (NAMES_USER if record.owner and "user" in layout.columns else 0),
        )
        self.origin.owners.append(hashed(record.owner) if record.owner else 0)
        zone = record.when.tzinfo if isinstance(record.when, datetime) else layout.zone
        self.period.include(_day_of(record.when), zone, second if is_timed else None)
        if record.swapped:
            if record.swapped != record.when:
                self.origin.day_first = layout.day_first
            cost = str(math.nan if record.cost is None else record.cost)
            self.period.swapped |= {(second_of(when), output, cost) for when in (record.swapped, dated(record.swapped))}


def _tidy(row: list[Any]) -> list[Any]:
    return [unicodedata.normalize("NFC", cell.strip()) if isinstance(cell, str) else cell for cell in row]


def _day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when


def _swallows_cells(row: list[Any], width: int) -> bool:
    """Detect a quote left open, after which the rest of the row and the rows below are read as one cell."""

    def has(line: str, delimiters: int) -> bool:
        return delimiters in map(line.count, sheets.DELIMITERS) and bool(re.search(r"\d", line))

    below = (line for cell in row if isinstance(cell, str) and "\n" in cell for line in cell.split("\n")[1:])
    is_short = 0 < len(row) < width
    return (is_short and has(str(row[-1]), width - len(row))) or any(has(line, width - 1) for line in below)


def _why_not_data(row: list[Any], columns: dict[str, int]) -> str | None:
    """Say why a row is left out. Whatever it begins with, it is data if it has a date and a figure."""
    first, *others = (cell for cell in row if cell != "")
    if _is_summary(first) and not _is_date(row[columns["date"]]):
        return "a note" if first.startswith("#") else "a total"
    if not others and isinstance(first, str) and not first[0].isdigit():
        return "a note"
    figures = (row[columns[key]] for key in ("cost", "price", "requests", "kind", *COUNT_COLUMNS) if key in columns)
    return "empty of figures" if all(cell == "" for cell in figures) and _is_date(row[columns["date"]]) else None


def _is_summary(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_SUMMARY_LABEL.match(cell))


def _is_date(cell: Any) -> bool:
    try:
        return not _is_summary(cell) and bool(sheets.read_moment(cell, day_first=True))
    except CellError:
        return False


def _grain(header: list[Any], columns: dict[str, int], records: list[ExportRow]) -> tuple[_Grain, bool]:
    """Tell what a row with a time of day stands for, and whether the times are only those at which days begin."""
    moments = [record.when for record in records if isinstance(record.when, datetime)]
    clocks = {moment.time() for moment in moments}
    if clocks <= {time.min}:
        return "import", True
    is_bucket = plain(header[columns["date"]]) in {"day", "usagedate", "startdate", "starttime"}
    is_hourly = is_bucket and not any(clock.minute or clock.second for clock in clocks)
    if is_hourly or (len(clocks) == 1 and len({*moments}) >= _DAYS_AT_ONE_TIME):
        return "import", False
    # Cursor, known by its heading, sums all the calls of one turn in a row.
    is_by_turn = "uncached" in columns and plain(header[columns["uncached"]]) == "inputwocachewrite"
    is_too_large = any(max(record.counts.values(), default=0) > _LARGEST_PROMPT for record in records)
    return "run" if is_by_turn or is_too_large else "request", False


def _input_holds_cache(columns: dict[str, int], records: list[ExportRow]) -> bool | None:
    """Tell whether the input includes what was read from the cache.

    Vendors count Cached tokens within the input and Cache Read beside it, unless the file's figures deny that.
    """
    key = next((key for key in ("cached", "cache_read") if key in columns), None)
    if key is None or "input" not in columns:
        return None
    rows = [record.counts for record in records if record.counts[key]]
    if any(counts[key] > counts["input"] for counts in rows):
        return False
    if rows and all(counts.get("total_tokens") for counts in rows):
        beyond = [sum(counts.get(name, 0) for name in COUNT_COLUMNS) - counts["total_tokens"] for counts in rows]
        if beyond == [counts[key] for counts in rows] or not any(beyond):
            return any(beyond)
    return key == "cached"
