"""Questions about spend, and their answers: plain, serialisable data."""

from datetime import date, datetime
from typing import Any

from msgspec import Struct

from workbench.errors import WorkbenchError

__all__ = ["GROUPS", "MEASURES", "AllowanceInfo", "Audit", "Comparison", "Figure", "ImportInfo", "Query", "Report"]

GROUPS = ("day", "week", "month", "agent", "model", "project", "branch", "session", "subagent", "window")
MEASURES = (
    *("requests", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"),
    *("cost_usd", "unpriced_requests"),
)


class Query(Struct, frozen=True):
    """Which requests. Both days are included, in `tz` or else this computer's zone."""

    since: date | None = None
    until: date | None = None
    tz: str | None = None
    where: dict[str, str] = {}
    """A value for any of GROUPS."""
    fresh: bool = True
    """Whether to look at the logs first. A page that has just refreshed asks without."""

    @classmethod
    def of(cls, since: Any = None, until: Any = None, tz: Any = None, *, fresh: bool = True, **where: Any) -> "Query":
        """From what people pass: days as dates or text, and None for no filter."""
        wanted = {group: str(value) for group, value in where.items() if value is not None}
        return cls(_day(since), _day(until), str(tz) if tz else None, wanted, fresh)


def _day(value: Any) -> date | None:
    try:
        day = value.date() if isinstance(value, datetime) else date.fromisoformat(str(value)) if value else None
    except ValueError:
        raise WorkbenchError(f"{value!r} is not a day. Write it as 2026-12-31.") from None
    if day and not 1970 <= day.year < 2200:  # noqa: PLR2004
        raise WorkbenchError(f"{day} is outside the years 1970 to 2199.")
    return day


class Report(Struct, frozen=True):
    """Rows and totals have MEASURES. A cost of None is unknown, never free."""

    rows: list[dict[str, Any]]
    totals: dict[str, Any]
    """Also `at_least`, `other_units`, and `unitemised`: what an agent counted beyond its logged requests."""
    notes: list[str]


class Figure(Struct, frozen=True):
    """An amount in USD; None where there is no data or no price."""

    usd: float | None
    at_least: bool = False
    requests: int = 0


class Comparison(Struct, frozen=True):
    """A period against the one of the same length before it."""

    since: date
    until: date
    now: Figure
    before: Figure
    is_before_covered: bool
    """False if the logs begin later than the earlier period does."""
    from_volume: float | None
    from_cost_per_request: float | None
    movers: list[tuple[str, str, float]]
    """The models and projects that moved most: kind, name and change in USD."""


class AllowanceInfo(Struct, frozen=True):
    """`state` is `available`, `rate-limited`, `reset` (the window has ended since) or `unknown`."""

    agent: str
    state: str
    left_percent: float | None = None
    window_minutes: int | None = None
    resets_at: datetime | None = None
    as_of: datetime | None = None


class Audit(Struct, frozen=True):
    """The headline figures, and why the bill is what it is."""

    today: date
    first_day: date | None
    spent_today: Figure
    spent_this_month: Figure
    projected_month: Figure
    cache_savings: Figure
    cache_expiry: Figure
    comparison: Comparison | None
    plans: dict[str, tuple[float, Figure]]
    """By agent: the plan's monthly price, and this month at list prices."""
    allowances: list[AllowanceInfo]


class ImportInfo(Struct, frozen=True):
    """An export that was brought into the ledger."""

    id: str
    agent: str
    file: str
    rows: int
