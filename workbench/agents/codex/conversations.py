"""Conversations in Codex's rollouts."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.agents.facets.conversations import (
    COMPACTED,
    ConversationReader,
    Event,
    Result,
    Thread,
    decoded,
    events_in,
    text_of,
    thread_id,
    tool_step,
)
from workbench.agents.facets.transcripts import Step
from workbench.agents.facets.usage import seconds
from workbench.files.keys import lookup
from workbench.files.lines import lines_with

__all__ = ["FACET"]

_PROMPTS = ('"UserMessage"', '"user_message"')


class _Base(Struct, frozen=True):
    thread_id: str = ""
    end_ordinal_exclusive: int = 0


class _Payload(Struct, frozen=True, gc=False):
    type: str | None = None
    id: str | None = None
    session_id: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    history_base: _Base | None = None
    subagent_history_start_ordinal: int | None = None
    cwd: str | None = None
    role: str | None = None
    name: str | None = None
    call_id: str | None = None
    arguments: Any = None
    source: Any = None
    item: Any = None
    message: Any = None
    content: Any = None
    summary: Any = None
    input: Any = None
    action: Any = None
    output: Any = None


class _Metadata(Struct, gc=False):
    compaction_output: bool | None = False


class _Line(Struct, gc=False):
    type: str = ""
    timestamp: datetime | None = None
    ordinal: int | None = None
    payload: _Payload = _Payload()
    metadata: _Metadata | None = None


class CodexConversations(ConversationReader):
    """Reads rollouts; a fork's points into its parent's. Prompts come from events, as items hold injected text too."""

    folder_variable, usual_folder = "CODEX_HOME", ".codex"

    def threads(self, log: str) -> Iterator[Thread]:
        lines = lines_with(log, _Line, '"session_meta"', *_PROMPTS)
        header = next(lines, _Line())
        meta = header.payload
        if header.type != "session_meta" or not meta.id:
            return
        spawn = lookup(meta.source, ("subagent", "thread_spawn"))
        starter = meta.parent_thread_id or text_of(lookup(spawn, ("parent_thread_id",)))
        session = meta.session_id or starter or meta.id
        subagent = "" if session == meta.id else meta.id
        prompts = (_prompt(line.payload) for line in lines)
        title = text_of(lookup(spawn, ("agent_path",))) or next(filter(None, prompts), "")
        parent = thread_id(session, starter) if subagent else meta.forked_from_id or ""
        yield Thread(log, session, subagent, title, parent, meta.cwd or "", seconds(header.timestamp))

    def events(self, thread: Thread, others: Mapping[str, Thread]) -> Iterator[Event]:
        spans: dict[str, tuple[float, float]] = {}
        source: Thread | None = thread
        end = math.inf
        while source and source.log not in spans:
            meta = next(lines_with(source.log, _Line, '"session_meta"'), _Line()).payload
            spans[source.log] = meta.subagent_history_start_ordinal or 0, end
            base = None if source.subagent else meta.history_base
            source, end = (others.get(base.thread_id), min(base.end_ordinal_exclusive, end)) if base else (None, end)
            if base and not source:
                yield Step("notice", "The messages before the fork were in a log that is gone.")
        for log, (first, end) in reversed(spans.items()):
            yield from _between(log, first, end)

    def resume(self, session: str) -> list[str]:
        return ["codex", "resume", session]

    def config_folder_of(self, log: Path) -> Path | None:
        return next((folder.parent for folder in log.parents if folder.name in ("sessions", "archived_sessions")), None)


def _between(log: str, first: float, end: float) -> Iterator[Event]:
    def events_of(line: _Line) -> list[Event]:
        is_own = line.ordinal is None or first <= line.ordinal < end
        return [event] if is_own and (event := _event(line)) else []

    return events_in(log, _Line, events_of, '"response_item"', '"compacted"', *_PROMPTS)


def _prompt(payload: _Payload) -> str:
    if payload.type == "item_completed" and lookup(payload.item, ("type",)) == "UserMessage":
        return text_of(payload.item.get("content"))
    return text_of(payload.message) if payload.type == "user_message" else ""


def _event(line: _Line) -> Event | None:
    item, time = line.payload, seconds(line.timestamp)
    if line.type == "compacted":
        return Step("compaction", COMPACTED, output=text_of(item.message), time=time)
    if line.type != "response_item":
        step = Step("user", _prompt(item), time=time)
    elif line.metadata and line.metadata.compaction_output:
        return None
    elif (item.type or "").endswith("_call_output"):
        return Result(item.call_id or "", text_of(item.output))
    elif (item.type or "").endswith("_call"):
        return _call(item, time)
    elif item.type == "reasoning":
        step = Step("thinking", text_of(item.summary), time=time)
    elif item.type == "agent_message":
        step = Step("notice", text_of(item.content), time=time)
    else:
        step = Step("reply", text_of(item.content) if item.role == "assistant" else "", time=time)
    return step if step.text else None


def _call(item: _Payload, time: float) -> Step:
    name, call = item.name or (item.type or "").removesuffix("_call"), item.call_id or ""
    given = decoded(item.arguments, dict) if isinstance(item.arguments, str) else None
    step = tool_step(name, given or item.arguments or item.input or item.action, time, call)
    if name == "spawn_agent":
        task, message = (text_of(lookup(given, (key,))) for key in ("task_name", "message"))
        return Step("subagent", message, task or name, step.input, time=time, call=call)
    if name == "apply_patch" and not given:
        return Step("tool", "", name, diff=step.input, time=time, call=call)
    return step


FACET = CodexConversations()
