"""Conversations in Gemini CLI's chat logs."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from workbench.agents.facets.conversations import (
    ConversationReader,
    Event,
    Result,
    Thread,
    events_in,
    text_of,
    tool_step,
)
from workbench.agents.facets.transcripts import Step
from workbench.agents.facets.usage import seconds
from workbench.agents.gemini_cli.chats import flattened, project_of, session_and_subagent
from workbench.files.keys import lookup
from workbench.files.lines import decode, lines_with, read_whole

__all__ = ["FACET"]

_KINDS: dict[str | None, Literal["user", "reply"]] = {"user": "user", "gemini": "reply"}


class _Thought(Struct):
    subject: str = ""
    description: str = ""


class _Call(Struct, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    result: list[Any] | None = None
    result_display: Any = None


class _Entry(Struct, rename="camel"):
    session_id: str | None = None
    start_time: datetime | None = None
    id: str | None = None
    type: str | None = None
    timestamp: datetime | None = None
    content: Any = None
    thoughts: list[_Thought] | None = None
    tool_calls: list[_Call] | None = None
    messages: "list[_Entry] | None" = None
    changes: "_Entry | None" = field(default=None, name="$set")
    rewind_to: str | None = field(default=None, name="$rewindTo")


class GeminiCliConversations(ConversationReader):
    """Reads chat logs. An imported session is a fork, which copies messages with their ids."""

    def threads(self, log: str) -> Iterator[Thread]:
        file = Path(log)
        entries = [_whole(log)] if file.suffix == ".json" else lines_with(log, _Entry, '"sessionId"', '"user"')
        own, started, first = "", 0.0, None
        for entry in entries:
            own, started = own or entry.session_id or "", started or seconds(entry.start_time)
            prompts = (message for message in flattened(entry) if message.type == "user" and _said(message))
            if first := next(prompts, None):
                break
        session, subagent = session_and_subagent(file, own)
        title, origin = (_said(first), first.id or "") if first else ("", "")
        yield Thread(log, session, subagent, title, session if subagent else "", project_of(file), started, origin)

    def events(self, thread: Thread, others: Mapping[str, Thread]) -> Iterator[Event]:  # noqa: ARG002
        # A message is written again as it grows, so none is final before the end.
        latest: dict[str, _Entry] = {}

        def keep(entry: _Entry) -> Iterable[Event]:
            if entry.rewind_to:
                latest[f"rewind {len(latest)}"] = _Entry(type="info", content="Rewound to an earlier message.")
            latest.update((message.id, message) for message in flattened(entry) if message.id)
            return ()

        if thread.log.endswith(".json"):
            notices = keep(_whole(thread.log))
        else:
            notices = [*events_in(thread.log, _Entry, keep, '"id"', '"$rewindTo"')]
        for message in latest.values():
            yield from _events(message)
        yield from notices

    def resume(self, session: str) -> list[str]:
        return ["gemini", "--resume", session]


def _whole(log: str) -> _Entry:
    return decode(read_whole(log), _Entry)


def _said(message: _Entry) -> str:
    parts = message.content if isinstance(message.content, list) else [message.content]
    text = text_of([part for part in parts if lookup(part, ("thought",)) is not True])
    return "" if text.startswith("<session_context>") else text


def _events(message: _Entry) -> Iterator[Event]:
    time = seconds(message.timestamp)
    for thought in message.thoughts or ():
        yield Step("thinking", "\n".join(filter(None, (thought.subject, thought.description))), time=time)
    if text := _said(message):
        yield Step(_KINDS.get(message.type) or "notice", text, time=time)
    for call in message.tool_calls or ():
        step = tool_step(call.name, call.args, time, call.id)
        if call.name == "invoke_agent":
            task, name = (text_of(lookup(call.args, (key,))) for key in ("prompt", "agent_name"))
            step = Step("subagent", task, name, step.input, time=time, call=call.id)
        yield step
        replies = [lookup(part, ("functionResponse", "response")) for part in call.result or ()]
        output = text_of([lookup(reply, (key,)) for reply in replies for key in ("output", "error")])
        yield Result(call.id, output, text_of(lookup(call.result_display, ("fileDiff",))))


FACET = GeminiCliConversations()
