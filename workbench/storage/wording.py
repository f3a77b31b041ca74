"""Sentences about an archive."""

from datetime import UTC, datetime, timedelta

from workbench.agents.facets.storage import Archived
from workbench.shared.wording import plural

__all__ = ["archive_summary", "shortening_risk", "size_words"]


def size_words(size: float) -> str:
    """In powers of 1,000, as the disk-space lines are."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size:.0f} bytes"


def archive_summary(archived: list[Archived], unreadable: int, shorter_times: list[int]) -> str:
    total = f"{_amount(archived)} on this computer." if archived else "No archived agents were found on this computer."
    parts = [
        f"{days} days would delete {len(old):,} ({_size(old)})"
        for days in shorter_times
        if (old := _older(archived, days))
    ]
    return " ".join([total, *([f"{'; '.join(parts)}."] if parts else []), *_unknowns(archived, unreadable)])


def shortening_risk(name: str, archived: list[Archived], unreadable: int, days: float) -> str:
    old = _older(archived, days)
    effect = f"That deletes up to {_amount(old)} at once." if old else "None here is known to be that old yet."
    opening = f"{name} will delete archived agents after {days:g} days, for good."
    return " ".join([opening, effect, *_unknowns(archived, unreadable)])


def _older(archived: list[Archived], days: float) -> list[Archived]:
    line = datetime.now(UTC) - timedelta(days)
    return [each for each in archived if each.since and each.since <= line]


def _size(archived: list[Archived]) -> str:
    return size_words(sum(each.size for each in archived))


def _amount(archived: list[Archived]) -> str:
    return f"{plural(len(archived), 'archived agent')} ({_size(archived)})"


def _unknowns(archived: list[Archived], unreadable: int) -> list[str]:
    undated = [each for each in archived if each.since is None]
    lines = [f"For {_amount(undated)} the date is not recorded, so more may go."] if undated else []
    if unreadable:
        lines.append(f"Whether {unreadable:,} more {'is' if unreadable == 1 else 'are'} archived cannot be read.")
    return lines
