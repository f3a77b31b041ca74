"""What the logs said besides their requests: lines that could not be read, and what is left of a plan."""

from datetime import UTC, datetime

from workbench.agents.facets.usage import LATEST_SECOND, Allowance, Progress
from workbench.spend.ledger import Log
from workbench.spend.records import AllowanceInfo

__all__ = ["allowance_info", "allowances_of", "problems_of"]

_ALL = 100


def problems_of(notable: list[tuple[Log, Progress]]) -> list[str]:
    return [f"{log.path}: {fault}" for log, progress in notable for fault in progress.faults()]


def allowances_of(notable: list[tuple[Log, Progress]]) -> dict[str, list[Allowance]]:
    """Give each agent's latest allowances. Another account's count only if the usual one states none."""
    stated = [(log, progress.allowances) for log, progress in notable if progress.allowances]
    stated.sort(key=lambda found: (not found[0].account, found[1][0].seen))
    return {log.agent: allowances for log, allowances in stated}


def allowance_info(agent: str, allowance: Allowance, now: float) -> AllowanceInfo:
    def moment(seconds: float | None) -> datetime | None:
        return None if seconds is None else datetime.fromtimestamp(min(max(seconds, 0), LATEST_SECOND), UTC)

    has_reset = allowance.resets_at is not None and allowance.resets_at <= now
    state = "reset" if has_reset else "rate-limited" if allowance.used_percent >= _ALL else "available"
    left = None if has_reset else round(max(_ALL - allowance.used_percent, 0), 1)
    return AllowanceInfo(
        agent, state, left, allowance.window_minutes, moment(allowance.resets_at), moment(allowance.seen)
    )
