"""Count each request of the ledger once and price it, a batch of logs at a time."""

from collections.abc import Callable
from typing import Any

from workbench.agents import facets_of, name_of
from workbench.agents.facets.usage import UsageReader
from workbench.home import Home
from workbench.spend.counting import count_logs
from workbench.spend.cross_check import unitemised
from workbench.spend.ledger import Ledger, Log
from workbench.spend.log_notes import allowances_of, problems_of
from workbench.spend.notes import AgentNotes, Notes
from workbench.spend.pricing import price
from workbench.spend.relations import Relations
from workbench.spend.repositories import Repositories
from workbench.spend.spending import PricedUsage
from workbench.spend.tariff_book import TariffBook
from workbench.spend.unpriced_models import remember_unpriced
from workbench.spend.usage import Usage

__all__ = ["BATCH_ROWS", "price_logs"]

# Counting holds a batch several times over, so this bounds the memory.
BATCH_ROWS = 200_000


def price_logs(
    ledger: Ledger, home: Home, logs: list[Log], own: dict[str, Any], shrink: Callable[[Usage], Usage] | None = None
) -> PricedUsage:
    """Price these logs, inside a reading transaction. `shrink` gives what is to be kept of each batch."""
    tariff_for, repositories = TariffBook(ledger, own), Repositories(ledger, home)
    batches = [{log.id for log in logs}]
    if ledger.row_count() > BATCH_ROWS:
        batches = [*Relations(ledger.outlines(logs)).batches(BATCH_ROWS)] or batches
    usages, gaps = [], []
    for batch in batches:
        tags, agents, rows, totals = count_logs(ledger, [log for log in logs if log.id in batch])
        projects = [repositories.project_of(row_tags.cwd) for row_tags in tags]
        usage = Usage(tags, agents, projects, rows, price(tags, rows, tariff_for))
        gaps.append(unitemised(usage, totals))
        usages.append(shrink(usage) if shrink else usage)
    logged, notable = {log.agent for log in logs}, ledger.notable(logs)
    notes = {
        agent: AgentNotes(name_of(agent), reader.unlogged, reader.incomplete, reader.remark, agent in logged)
        for agent, reader in facets_of(UsageReader).items()
    }
    ledger.end_reading()
    repositories.store(ledger)
    tariff_for.store(ledger)
    usage, notes_and_problems = Usage.joined(usages), Notes(notes, problems_of(notable))
    remember_unpriced(home, usage, own)
    return PricedUsage(
        usage, Usage.joined(gaps), notes_and_problems, allowances_of(notable), own.get("plans", {}), tariff_for, 0
    )
