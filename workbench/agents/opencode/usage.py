"""OpenCode's database, and the JSON files of older releases."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, field

from workbench.agents.usage import (
    Count,
    Money,
    Reading,
    Tags,
    UsageReader,
    columns_of,
    files_under,
    hashed,
    open_database,
)
from workbench.home import Home

__all__ = ["FACET", "OpenCodeUsage"]

# Messages that undo has deleted. Their last state survives only among the events.
_UNDONE = """
    SELECT json_extract(updated.data, '$.info.id'), updated.aggregate_id, json_extract(updated.data, '$.info')
    FROM event AS removed JOIN event AS updated ON updated.aggregate_id = removed.aggregate_id
    WHERE removed.type LIKE 'message.removed%' AND updated.type LIKE 'message.updated%'
      AND json_extract(updated.data, '$.info.id') = json_extract(removed.data, '$.messageID')
"""
_STEPS = """
    SELECT data FROM part WHERE message_id = ? AND json_valid(data) AND json_extract(data, '$.type') = 'step-finish'
    ORDER BY id
"""
# Rows are stamped before they are committed, so a little of the past is read again.
_OVERLAP_MILLISECONDS = 60_000


class _Cache(Struct, frozen=True):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct, frozen=True):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: _Cache = _Cache()


class _Time(Struct, frozen=True):
    created: Count = 0


class _Place(Struct, frozen=True):
    cwd: str | None = None


class _Step(Struct):
    tokens: _Tokens | None = None
    cost: Money = None


class _Message(_Step):
    role: str | None = None
    session: str | None = field(default=None, name="sessionID")
    provider: str | None = field(default=None, name="providerID")
    model: str | None = field(default=None, name="modelID")
    time: _Time = _Time()
    path: _Place = _Place()


class _Session(Struct):
    parent: str | None
    created: int


class _State(Struct):
    updated: int = 0


class OpenCodeUsage(UsageReader):
    """A fork copies messages under new ids but keeps their time, so time, model and counts are the key."""

    unlogged = "it never logs the request that titles each new conversation"

    def folders(self, home: Home) -> list[Path]:
        data = home.xdg("data") / "opencode"
        return [data, *([data / named] if (named := home.environ.get("OPENCODE_DB")) else [])]

    def logs(self, folder: Path) -> Iterable[str]:
        if folder.is_file():
            return [str(folder)]
        return [*map(str, folder.glob("opencode*.db")), *files_under(folder / "storage/message", (".json",))]

    def read(self, reading: Reading) -> None:
        if reading.path.endswith(".json"):
            file = Path(reading.path)
            if message := reading.decode(file.read_text("utf-8-sig"), _Message, "the file"):
                _add(reading, message, [message], Tags(session=message.session or file.parent.name), rank=3)
            return
        with open_database(reading.path) as database:
            _read_database(reading, database)


def _read_database(reading: Reading, database: sqlite3.Connection) -> None:
    state = reading.state(_State)
    sessions = {
        row[0]: _Session(*row[1:]) for row in database.execute("SELECT id, parent_id, time_created FROM session")
    }
    changed = database.execute(
        "SELECT id, session_id, data FROM message WHERE time_updated >= ?", (state.updated - _OVERLAP_MILLISECONDS,)
    )
    undone = database.execute(_UNDONE) if columns_of(database, "event") else ()
    has_parts = bool(columns_of(database, "part"))
    for source in (changed, undone):
        for message_id, session_id, data in source:
            message = reading.decode(data, _Message, f"message {message_id}")
            if message is None or message.role != "assistant":
                continue
            # A message of several steps carries only the last step's counts.
            parts = database.execute(_STEPS, (message_id,)) if has_parts else ()
            steps = [step for (part,) in parts if (step := reading.decode(part, _Step, f"a step of {message_id}"))]
            session = sessions.get(session_id)
            is_copy = bool(session and (message.time.created or 0) < session.created)
            root = _root(session_id, sessions)
            tags = Tags(session=root, subagent="" if root == session_id else session_id)
            _add(reading, message, steps if len(steps) > 1 else [message], tags, rank=1 + is_copy)
    state.updated = database.execute("SELECT coalesce(max(time_updated), 0) FROM message").fetchone()[0]
    if "type" in columns_of(database, "session_message"):
        query = "SELECT 1 FROM session_message WHERE type = 'assistant' LIMIT 1"
        if database.execute(query).fetchone():
            reading.report("its newer session_message table has replies, which are not read")


def _root(session: str, sessions: dict[str, _Session]) -> str:
    for _ in sessions:
        if not (parent := sessions[session].parent if session in sessions else None):
            break
        session = parent
    return session


def _add(reading: Reading, message: _Message, steps: "list[_Step]", thread: Tags, *, rank: int) -> None:
    tags = Tags(
        message.model or "", thread.session, thread.subagent, message.path.cwd or "", provider=message.provider or ""
    )
    for step in steps if message.role == "assistant" and message.time.created else ():
        if tokens := step.tokens:
            output = (tokens.output or 0) + (tokens.reasoning or 0)
            counts = (tokens.input or 0, output, tokens.cache.read or 0, tokens.cache.write or 0)
            key = hashed(f"opencode {message.time.created} {message.provider} {message.model} {counts}")
            if any(counts):
                # A cost of 0 means that OpenCode knew no price.
                time = (message.time.created or 0) / 1000
                reading.add(key, time, tags, counts, reasoning=tokens.reasoning, reported=step.cost or None, rank=rank)


FACET = OpenCodeUsage()
