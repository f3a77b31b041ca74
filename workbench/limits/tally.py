"""Spend today and in one conversation: Spending's own readers, counting and prices, on only the logs that matter."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any

import numpy as np

from workbench.agents.facets.usage import CALENDAR_DAY
from workbench.home import Home
from workbench.limits.records import Spent
from workbench.limits.unpriced import Assumed, assume_costs, models_in_use
from workbench.spend.counting import count_logs
from workbench.spend.ledger import Ledger
from workbench.spend.ledger_access import LedgerAccess
from workbench.spend.pricing import price
from workbench.spend.refresh import PULLED
from workbench.spend.relations import Relations
from workbench.spend.rows import Array, row_mask
from workbench.spend.tariff_book import TariffBook, own_prices

__all__ = ["Tally", "take_tally"]


@dataclass(frozen=True)
class Tally:
    """Billed rows, among them all of one day's and all of one conversation's."""

    day: date
    unread: list[str]
    """A message for each file that could not be used."""
    rows: dict[str, Array]
    cost: Array
    assumed: Assumed
    in_conversation: Array
    is_subagent: Array

    def today(self) -> Spent:
        times, is_dated = self.rows["time"], self.rows["flags"] & CALENDAR_DAY > 0
        within = [(start <= times) & (times < end) for start, end in (_span(self.day, UTC), _span(self.day, None))]
        return self._spent(np.where(is_dated, *within))

    def conversation(self, since: float = -np.inf) -> Spent:
        return self._spent(self.in_conversation & (self.rows["time"] >= since))

    def _spent(self, chosen: Array) -> Spent:
        requests, is_assumed = self.rows["requests"], chosen & self.assumed.rows
        return Spent(
            round(float(np.nansum(self.cost[chosen])), 10),
            sum(int(self.rows[name][chosen].sum()) for name in ("input", "cache_write", "output")),
            int(requests[chosen].sum()),
            int(requests[is_assumed].sum()),
            int(requests[chosen & ~self.is_subagent].sum()),
            assumed_usd=round(float(self.cost[is_assumed].sum()), 10),
            assumed_rates=self.assumed.rates if is_assumed.any() else "",
        )


def take_tally(home: Home, now: float, agent: str = "", session: str = "") -> Tally:
    """Read what the logs have gained, and count."""
    day = datetime.fromtimestamp(now).astimezone().date()
    access, (own, price_problems) = LedgerAccess(home), own_prices(home)
    access.refresh()
    tally = access.use(lambda ledger: _count(ledger, access, day, own, agent, session))
    return replace(tally, unread=[*access.problems(), *price_problems])


def _count(ledger: Ledger, access: LedgerAccess, day: date, own: dict[str, Any], agent: str, session: str) -> Tally:
    midnight = min(_span(day, zone)[0] for zone in (None, UTC))
    with ledger.transaction(writes=False):
        # Each host keeps to its own limits.
        logs = [log for log in access.counted(ledger) if not (log.path or "").startswith(PULLED)]
        outlines = ledger.outlines(logs)
        relations = Relations(outlines)
        recent = {outline.id for outline in outlines if outline.newest >= midnight}
        family = relations.family_of(recent | relations.naming(session) if session else recent)
        tags, agents, billed, _ = count_logs(ledger, [log for log in logs if log.id in family])
    tariff_for = TariffBook(ledger, own)
    cost = price(tags, billed, tariff_for).cost
    assumed = assume_costs(cost, tags, billed, tariff_for, models_in_use(outlines, midnight))
    tariff_for.store(ledger)
    threads = zip(agents, (row_tags.session for row_tags in tags), strict=True)
    in_conversation = row_mask(billed, [bool(session) and thread == (agent, session) for thread in threads])
    is_subagent = row_mask(billed, [bool(row_tags.subagent) for row_tags in tags])
    return Tally(day, [], billed, cost, assumed, in_conversation, is_subagent)


def _span(day: date, zone: timezone | None) -> tuple[float, float]:
    start, end = (datetime.combine(edge, time.min, zone).timestamp() for edge in (day, day + timedelta(1)))
    return start, end
