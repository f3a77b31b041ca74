"""Rows handed from one computer's ledger to another's, with the keys by which each request counts once."""

from collections import defaultdict

import msgspec
import numpy as np
from msgspec import Struct, structs

from workbench.agents.usage import LATEST_SECOND, Progress, Tags
from workbench.errors import WorkbenchError
from workbench.spend.ledger import Ledger, Log
from workbench.spend.refresh import PULLED
from workbench.spend.rows import COUNTS, ROW, joined, pack, take, unpack, winners

__all__ = ["AgentRows", "SharedRows", "rows_of", "store_rows"]


class AgentRows(Struct, frozen=True):
    """As in the ledger, except that each `cwd` is the repository."""

    agent: str
    tags: list[Tags]
    rows: bytes


class SharedRows(Struct, frozen=True):
    """`problems` are logs that could not be read."""

    agents: list[AgentRows]
    problems: list[str]


def rows_of(ledger: Ledger, logs: list[Log], projects: dict[str, str]) -> list[AgentRows]:
    """Without what was itself pulled, which would otherwise travel round for ever."""
    parts = defaultdict(list)
    for log in logs:
        if not (log.path or "").startswith(PULLED):
            parts[log.agent].append(ledger.part(log.id))
    shared = []
    for agent, each in parts.items():
        tags, rows = joined([unpack(part)[0] for part in each], [part.rows for part in each])
        tags = [structs.replace(one, cwd=projects.get(one.cwd, one.cwd)) for one in tags]
        tags, rows = unpack(pack(tags, take(rows, winners(rows))))
        shared.append(AgentRows(agent, tags, rows.tobytes()))
    return shared


def store_rows(ledger: Ledger, key: str, name: str, shared: SharedRows) -> None:
    """Rows of earlier pulls stay, as those of a deleted log do. Call it inside a transaction."""
    problems = [f"on {name}, {problem}" for problem in shared.problems]
    for each in shared.agents:
        if not _is_sound(each):
            raise WorkbenchError(f"{name} sent usage with impossible figures. Nothing was added.")
        # Named for the host, so that its folders are never looked for on this computer.
        tags = [structs.replace(one, cwd=f"{name}: {one.cwd}") for one in each.tags]
        path, tag_lists, records = f"{PULLED}{key}-{each.agent}", [tags], [each.rows]
        if earlier := ledger.id_of(path):
            part = ledger.part(earlier)
            tag_lists.append(unpack(part)[0])
            records.append(part.rows)
            ledger.remove(earlier)
        tags, rows = joined(tag_lists, records)
        progress = msgspec.msgpack.encode(Progress(problems=problems))
        log = Log(0, path, each.agent, 1, f"Host {name}")
        ledger.add(log, pack(tags, take(rows, winners(rows))), "", progress, notable=bool(problems))
        problems = []


def _is_sound(shared: AgentRows) -> bool:
    if len(shared.rows) % ROW.itemsize:
        return False
    rows = np.frombuffer(shared.rows, ROW)
    return bool(
        (rows["tags"] < len(shared.tags)).all()
        and (np.abs(rows["time"]) <= LATEST_SECOND).all()
        and all((rows[name] >= 0).all() for name in (*COUNTS, "cache_write_1h", "reasoning"))
        and not np.isinf(rows["reported"]).any()
    )
