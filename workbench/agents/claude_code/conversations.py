"""Conversations in Claude Code's transcripts."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.agents.claude_code.paths import DESKTOP_SESSIONS
from workbench.agents.facets.conversations import (
    COMPACTED,
    ConversationReader,
    Event,
    Result,
    Thread,
    decoded,
    events_in,
    text_of,
    tool_step,
)
from workbench.agents.facets.transcripts import Step
from workbench.agents.facets.usage import seconds
from workbench.files.keys import lookup
from workbench.files.lines import lines_with, read_whole

__all__ = ["FACET"]

_MARKS = ('"user"', '"assistant"', '"compact_boundary"')
# A tag that is never closed takes the rest, so that many of them are not each searched to the end.
_WRAPPED = re.compile(
    r"<((?:command|local-command|bash)-\w+|system-reminder|task-notification)>(.*?)(?:</\1>|\Z)", re.DOTALL
)
_TAIL_BYTES = 16_384


class _Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None


class _Message(Struct, frozen=True, gc=False):
    content: str | list[_Block] | None = None
    model: str | None = None


class _Line(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    timestamp: datetime | None = None
    message: _Message = _Message()
    session_id: str | None = None
    request_session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    is_sidechain: bool | None = False
    is_meta: bool | None = False
    is_compact_summary: bool | None = False
    tool_use_result: Any = None


class _Progress(Struct, rename="camel", gc=False):
    agent_id: str | None = None
    message: _Line | str | None = None


class _ProgressLine(Struct, gc=False):
    data: _Progress | None = None


class _Name(Struct, rename="camel"):
    custom_title: str = ""
    description: str = ""


class ClaudeCodeConversations(ConversationReader):
    """Reads transcripts. A fork copies replies, which name who paid for them; the last one named is its parent."""

    side_calls = "model-calls"
    nests_subagents = True
    folder_variable, usual_folder = "CLAUDE_CONFIG_DIR", ".claude"

    def threads(self, log: str) -> Iterator[Thread]:
        if not log.endswith(".jsonl"):
            return
        thread = None
        for line in lines_with(log, _Line, *_MARKS):
            if line.type not in ("user", "assistant"):
                continue
            thread = thread or _thread(log, line)
            if line.type == "user":
                thread.title = thread.title or _prompt(line)
            elif line.request_session_id not in (None, thread.session) and not thread.subagent:
                # A fork is named for the first prompt of its own.
                thread.parent, thread.title = line.request_session_id or "", ""
            elif line.message.model != "<synthetic>":
                break
        if thread:
            thread.title = _given_name(thread) or thread.title
            yield thread

    def events(self, thread: Thread, others: Mapping[str, Thread]) -> Iterator[Event]:
        if thread.subagent and (parent := others.get(thread.session)) and parent.log == thread.log:
            return _nested_events(thread)
        return events_in(thread.log, _Line, partial(_events, is_subagent=bool(thread.subagent)), *_MARKS)

    def resume(self, session: str) -> list[str]:
        return ["claude", "--resume", session]

    def config_folder_of(self, log: Path) -> Path | None:
        """Give the folder to resume from; none for Claude Desktop, whose sessions run in a machine of its own."""
        projects = log.parent.parent
        return projects.parent if projects.name == "projects" and DESKTOP_SESSIONS not in log.parts else None


def _nested_events(thread: Thread) -> Iterator[Event]:
    """Give a subagent's events from its parent's `progress` lines, the only place where older releases log them."""

    def events_of(line: _ProgressLine) -> Iterator[Event]:
        data = line.data
        if data and isinstance(data.message, _Line) and (data.agent_id or "sidechain") == thread.subagent:
            yield from _events(data.message, is_subagent=True)

    yield Step("notice", "This subagent has no log of its own. Only what its parent's log has of it is shown.")
    yield from events_in(thread.log, _ProgressLine, events_of, '"agent_progress"')


def _thread(log: str, line: _Line) -> Thread:
    stem = log.rpartition(os.sep)[2].removesuffix(".jsonl")
    session, subagent = (line.session_id or stem, line.agent_id or "sidechain") if line.is_sidechain else (stem, "")
    return Thread(log, session, subagent, "", session if subagent else "", line.cwd or "", seconds(line.timestamp))


def _prompt(line: _Line) -> str:
    steps = _events(line, is_subagent=True)
    return next((step.text for step in steps if isinstance(step, Step) and step.kind == "user"), "")


def _given_name(thread: Thread) -> str:
    """Find a subagent's task in the file beside its log, or the name that the user gave near a log's end."""
    if thread.subagent:
        with suppress(OSError):
            return (decoded(read_whole(thread.log.removesuffix(".jsonl") + ".meta.json"), _Name) or _Name()).description
        return ""
    with open(thread.log, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of many files is slow
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        before, mark, after = file.read(_TAIL_BYTES).rpartition(b'"customTitle"')
    name = decoded(before.rpartition(b"\n")[2] + mark + after.partition(b"\n")[0], _Name) if mark else None
    return name.custom_title if name else ""


def _events(line: _Line, *, is_subagent: bool) -> Iterator[Event]:
    time = seconds(line.timestamp)
    if line.is_meta or (line.is_sidechain and not is_subagent):
        return
    if line.subtype == "compact_boundary":
        yield Step("compaction", COMPACTED, time=time, call="summary")
    elif line.type in ("user", "assistant"):
        yield from _contents(line, time)


def _contents(line: _Line, time: float) -> Iterator[Event]:
    content = line.message.content
    for block in [_Block("text", content)] if isinstance(content, str) else content or ():
        if line.is_compact_summary:
            yield Result("summary", block.text)
        elif block.type == "tool_result":
            yield Result(block.tool_use_id, text_of(block.content), _diff(line.tool_use_result))
        elif block.type in ("tool_use", "server_tool_use"):
            yield _call(block, time)
        elif block.thinking:
            yield Step("thinking", block.thinking, time=time)
        elif block.text and line.type == "user":
            yield from _user_events(block.text, time)
        elif block.text:
            yield Step("notice" if line.message.model == "<synthetic>" else "reply", block.text, time=time)


def _call(block: _Block, time: float) -> Step:
    step = tool_step(block.name, block.input, time, block.id)
    if block.name not in ("Agent", "Task"):
        return step
    name = text_of(lookup(block.input, ("subagent_type",))) or block.name
    return Step("subagent", step.text, name, step.input, time=time, call=block.id)


def _user_events(text: str, time: float) -> Iterator[Event]:
    """Read a user's message, in which the program also logs commands, their output and its reminders, in tags."""
    if not _WRAPPED.match(text):
        yield Step("user", text, time=time)
        return
    parts = dict(_WRAPPED.findall(text))
    if "bash-input" in parts:
        yield Step("shell", parts["bash-input"], time=time, call="shell")
    elif "bash-stdout" in parts:
        yield Result("shell", parts["bash-stdout"] + parts.get("bash-stderr", ""))
    elif "command-name" in parts:
        yield Step("user", f"{parts['command-name']} {parts.get('command-args', '')}".strip(), time=time)
    elif rest := _WRAPPED.sub("", text).strip():
        yield Step("user", rest, time=time)


def _diff(result: Any) -> str:
    hunks = result.get("structuredPatch") if isinstance(result, dict) else None
    return text_of([lookup(hunk, ("lines",)) for hunk in hunks]) if isinstance(hunks, list) else ""


FACET = ClaudeCodeConversations()
