"""Keep imported exports in the ledger, list them, and take them out again."""

from pathlib import Path
from typing import Any

from workbench.agents import all_agents
from workbench.agents.usage import UsageReader
from workbench.errors import WorkbenchError
from workbench.home import Home
from workbench.spend.ledger import Ledger, Log, Part, open_ledger
from workbench.spend.models import ImportInfo
from workbench.spend.refresh import IMPORTED
from workbench.spend.rows import ROW

__all__ = ["add_import", "list_imports", "remove_import"]


def list_imports(ledger: Ledger) -> list[ImportInfo]:
    with ledger.transaction(writes=False):
        logs = (log for log in ledger.logs() if log.path and log.path.startswith(IMPORTED))
        return [_info(log, ledger.part(log.id)) for log in logs]


def add_import(home: Home, name: str, content: bytes, agent: str, **options: Any) -> ImportInfo:
    from workbench.spend.imports import read_export

    if any(known.id == agent and known.facet(UsageReader) for known in all_agents()):
        raise WorkbenchError(f"{agent}'s own logs are read already, so an import would count it twice.")
    import_id, part = read_export(name, content, agent, **options)
    log = Log(0, IMPORTED + import_id, agent, 1, Path(name).name.encode(errors="replace").decode())
    with open_ledger(home) as ledger, ledger.transaction():
        ledger.remove(ledger.id_of(IMPORTED + import_id) or 0)
        ledger.add(log, part)
    return _info(log, part)


def remove_import(home: Home, import_id: str) -> bool:
    with open_ledger(home) as ledger, ledger.transaction():
        return ledger.remove(ledger.id_of(IMPORTED + import_id) or 0)


def _info(log: Log, part: Part) -> ImportInfo:
    return ImportInfo((log.path or "").removeprefix(IMPORTED), log.agent, log.signature, len(part.rows) // ROW.itemsize)
