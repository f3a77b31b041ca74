"""Spend today and in one conversation: Spending's own readers, counting and prices, on only the logs that matter."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any

import numpy as np

from workbench.agents import BUILT_IN, all_agents, find_agent
from workbench.agents.usage import CALENDAR_DAY, CUMULATIVE, INHERITABLE, PARENTS_MODEL, Tags, UsageReader
from workbench.home import Home
from workbench.limits.models import Spent
from workbench.limits.unpriced import Assumed, assume_costs, models_in_use
from workbench.spend.counting import count_once
from workbench.spend.keeper import Keeper
from workbench.spend.ledger import Ledger, Outline, in_order
from workbench.spend.pricing import price
from workbench.spend.refresh import IMPORTED, PULLED
from workbench.spend.rows import Array, columns, joined, unpack
from workbench.spend.tariff_book import TariffBook, own_prices

__all__ = ["Tally", "take_tally"]

# What such a row counts for depends on other rows of its thread, or of its parent.
_DEPENDENT = CUMULATIVE | INHERITABLE | PARENTS_MODEL
_SIEVE = (1 << 20) - 1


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
    keeper, (own, price_problems) = Keeper(home, _readers), own_prices(home)
    keeper.refresh()
    tally = keeper.use(lambda ledger: _count(ledger, day, own, agent, session))
    return replace(tally, unread=[*keeper.problems(), *price_problems])


def _count(ledger: Ledger, day: date, own: dict[str, Any], agent: str, session: str) -> Tally:
    midnight = min(_span(day, zone)[0] for zone in (None, UTC))
    with ledger.transaction(writes=False):
        # Each host keeps to its own limits.
        outlines = ledger.outlines(without=PULLED)
        chosen = _relevant(ledger, outlines, midnight, session)
        logs = in_order([*map(ledger.log, chosen)])
    tags, rows = joined([chosen[log.id][0] for log in logs], [chosen[log.id][1].tobytes() for log in logs])
    agents = [log.agent for log in logs for _ in chosen[log.id][0]]
    billed = columns(count_once(tags, agents, rows)[0])
    tariff_for = TariffBook(ledger, own)
    cost = price(tags, billed, tariff_for).cost
    assumed = assume_costs(cost, tags, billed, tariff_for, models_in_use(outlines, midnight))
    tariff_for.store(ledger)
    is_ours = [
        bool(session) and (who, each.session) == (agent, session) for who, each in zip(agents, tags, strict=True)
    ]
    is_subagent = [bool(each.subagent) for each in tags]
    masks = (np.array(each, bool).take(billed["tags"]) for each in (is_ours, is_subagent))
    return Tally(day, [], billed, cost, assumed, *masks)


def _span(day: date, zone: timezone | None) -> tuple[float, float]:
    start, end = (datetime.combine(each, time.min, zone).timestamp() for each in (day, day + timedelta(1)))
    return start, end


def _readers(ledger: Ledger) -> dict[str, UsageReader]:
    """Finding plugged-in adapters is slow, so they are looked for only once the ledger has a log of theirs."""
    agents = map(find_agent, BUILT_IN) if set(ledger.agents(without=IMPORTED)) <= set(BUILT_IN) else all_agents()
    return {agent.id: reader for agent in agents if (reader := agent.facet(UsageReader))}


def _relevant(
    ledger: Ledger, outlines: list[Outline], since: float, session: str
) -> dict[int, tuple[list[Tags], Array]]:
    """The logs with recent rows or the session's, and every log that bears on how their rows count."""
    keys = np.frombuffer(b"".join(each.keys for each in outlines), "<i8")
    ends = np.cumsum([len(each.keys) // keys.itemsize for each in outlines])

    def naming(threads: set[str]) -> set[int]:
        names = [each.encode(errors="replace") for each in threads if each]
        return {each.id for name in names for each in outlines if name in each.tags}

    chosen: dict[int, tuple[list[Tags], Array]] = {}
    found = {each.id for each in outlines if each.newest >= since} | naming({session})
    while added := {log: unpack(ledger.part(log)) for log in found - chosen.keys()}:
        chosen |= added
        dependent = (each for tags, rows in added.values() if (rows["flags"] & _DEPENDENT).any() for each in tags)
        threads = {name for each in dependent for name in (each.subagent or each.session, each.parent)}
        # The true copy of a request may be in any log.
        wanted = np.concatenate([rows["key"].astype(np.int64) for _, rows in added.values()])
        owners = np.searchsorted(ends, _places_of(wanted, keys), "right")
        found = {outlines[number].id for number in set(owners.tolist())} | naming(threads)
    return chosen


def _places_of(wanted: Array, keys: Array) -> Array:
    """As `np.isin`, several times faster: keys are hashes, so their low bits rule out nearly all."""
    sieve = np.zeros(_SIEVE + 1, bool)
    sieve[wanted & _SIEVE] = True
    places, ordered = np.flatnonzero(sieve[keys & _SIEVE]), np.sort(wanted)
    found: Array = places[ordered.take(np.searchsorted(ordered, keys[places]), mode="clip") == keys[places]]
    return found
