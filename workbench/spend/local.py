"""The books of this computer: the ledger, refreshed from the logs and priced."""

import os
import re
import threading
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from workbench.agents import all_agents
from workbench.agents.usage import Allowance, Tags, UsageReader
from workbench.files.disk import is_dir
from workbench.files.git import main_repository
from workbench.home import Home
from workbench.spend.counting import count_once
from workbench.spend.cross_check import unitemised
from workbench.spend.keeper import Keeper
from workbench.spend.ledger import Ledger, Log, in_order, open_ledger
from workbench.spend.models import ImportInfo
from workbench.spend.notes import AgentNotes, Notes
from workbench.spend.pricing import price
from workbench.spend.refresh import OnProgress
from workbench.spend.rows import columns, joined, unpack
from workbench.spend.sharing import SharedRows, rows_of, store_rows
from workbench.spend.spending import Books, Spending
from workbench.spend.tariff_book import TariffBook, own_prices
from workbench.spend.usage import Usage

__all__ = ["LocalSpending"]

# Worktrees that agents make for themselves, which are often deleted before we look.
_INNER_WORKTREE = re.compile(r"[\\/]\.(?:claude[\\/]|gemini[\\/])?worktrees[\\/].*")


@cache
def _readers() -> dict[str, UsageReader]:
    return {agent.id: reader for agent in all_agents() if (reader := agent.facet(UsageReader))}


class LocalSpending(Spending):
    """Keeps what it has loaded, so that a later call reads only the logs' new rows."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._lock = threading.RLock()
        self._keeper = Keeper(home, lambda _: _readers())
        self._parts: dict[str, tuple[list[Tags], bytes]] = {}
        self._loaded: tuple[object, Books] | None = None

    def looked_in(self) -> list[str]:
        return [str(folder) for reader in _readers().values() for folder in reader.folders(self._home)]

    def project_at(self, folder: str) -> str | None:
        # A bare name is a project's, and never that of a folder inside the present one.
        if not (folder.startswith((".", "~")) or Path(folder).is_absolute()):
            return None
        path = Path(os.path.normpath(self._home.expand(folder)))
        return self._repository(str(path)) or str(path) if is_dir(path) else None

    def refresh(self, on_progress: OnProgress | None = None, *, reread: bool = False) -> None:
        with self._lock:
            self._keeper.refresh(on_progress, reread=reread)

    def books(self, *, fresh: bool) -> Books:
        with self._lock:
            if fresh:
                self.refresh()
            own, price_problems = own_prices(self._home)
            books = self._keeper.use(partial(self._books, own=own))
            problems = [*self._keeper.problems(), *price_problems, *books.notes.problems]
            return replace(books, notes=Notes(books.notes.agents, problems), now=time.time())

    def _books(self, ledger: Ledger, own: dict[str, Any]) -> Books:
        with ledger.transaction(writes=False):
            logs = ledger.logs()
            if self._loaded and self._loaded[0] == (logs, own):
                return self._loaded[1]
            self._parts = {log.digest: self._parts.get(log.digest) or _load(ledger, log) for log in logs}
        self._loaded = (logs, own), self._draw_up(ledger, in_order(logs), own)
        return self._loaded[1]

    def _draw_up(self, ledger: Ledger, logs: list[Log], own: dict[str, Any]) -> Books:
        parts = [self._parts[log.digest] for log in logs]
        tags, rows = joined([each for each, _ in parts], [each for _, each in parts])
        agents = [log.agent for log, (each, _) in zip(logs, parts, strict=True) for _ in each]
        rows, totals = count_once(tags, agents, rows)
        billed = columns(rows)
        del rows
        repositories = self._repositories(ledger, {each.cwd for each in tags})
        tariff_for = TariffBook(ledger, own)
        prices = price(tags, billed, tariff_for)
        tariff_for.store(ledger)
        usage = Usage(tags, agents, [repositories[each.cwd] for each in tags], billed, prices)
        problems, allowances = _notable(ledger)
        logged = {log.agent for log in logs}
        notes = {
            agent.id: AgentNotes(agent.name, reader.unlogged, reader.incomplete, reader.remark, agent.id in logged)
            for agent in all_agents()
            if (reader := _readers().get(agent.id))
        }
        gaps = unitemised(usage, totals)
        return Books(usage, gaps, Notes(notes, problems), allowances, own.get("plans", {}), tariff_for, 0)

    def _repositories(self, ledger: Ledger, folders: set[str]) -> dict[str, str]:
        """Stored once found, since a worktree is usually deleted when its work is merged."""
        known = ledger.repositories()
        found = {cwd: repository for cwd in folders - known.keys() if (repository := self._repository(cwd))}
        if found:
            with ledger.transaction():
                ledger.add_repositories(found.items())
        return {cwd: _INNER_WORKTREE.sub("", cwd) for cwd in folders} | known | found

    def _repository(self, cwd: str) -> str | None:
        home, folder = self._home, Path(cwd)
        is_in_reach = not home.sealed or any(folder.is_relative_to(root) for root in (home.path, home.project_root))
        if not (folder.is_absolute() and is_in_reach and "\0" not in cwd):
            return None
        root = replace(home, cwd=folder).git_root
        # A home that is itself a repository, for dotfiles, is not the project of everything in it.
        return str(main_repository(root)) if root and root != home.path else None

    def imports(self) -> list[ImportInfo]:
        from workbench.spend.import_store import list_imports

        with self._lock:
            return self._keeper.use(list_imports)

    def import_table(self, name: str, content: bytes, agent: str, **options: Any) -> ImportInfo:
        from workbench.spend.import_store import add_import

        return add_import(self._home, name, content, agent, **options)

    def forget_import(self, import_id: str) -> None:
        from workbench.spend.import_store import remove_import

        if not remove_import(self._home, import_id):
            super().forget_import(import_id)

    def own_rows(self) -> SharedRows:
        """What this computer used, for another's ledger."""
        books = self.books(fresh=True)
        projects = {tags.cwd: project for tags, project in zip(books.usage.tags, books.usage.projects, strict=False)}

        def shared(ledger: Ledger) -> SharedRows:
            with ledger.transaction(writes=False):
                return SharedRows(rows_of(ledger, in_order(ledger.logs()), projects), books.notes.problems)

        with self._lock:
            return self._keeper.use(shared)

    def add_rows(self, key: str, name: str, shared: SharedRows) -> int:
        """Store another computer's rows under a key of its own, and return how many requests were new."""
        before = self.books(fresh=True).usage.rows["requests"].sum()
        with open_ledger(self._home) as ledger, ledger.transaction():
            store_rows(ledger, key, name, shared)
        return int(self.books(fresh=False).usage.rows["requests"].sum()) - int(before)


def _load(ledger: Ledger, log: Log) -> tuple[list[Tags], bytes]:
    part = ledger.part(log.id)
    return unpack(part)[0], part.rows


def _notable(ledger: Ledger) -> tuple[list[str], dict[str, list[Allowance]]]:
    problems: list[str] = []
    allowances: dict[str, list[Allowance]] = {}
    for path, agent, progress in ledger.notable():
        problems += [f"{path}: {fault}" for fault in progress.faults()]
        candidates = [each for each in (progress.allowances, allowances.get(agent)) if each]
        if candidates:
            allowances[agent] = max(candidates, key=lambda each: each[0].seen)
    return problems, allowances
