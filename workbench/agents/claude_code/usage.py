"""Claude Code's transcripts."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field, structs

from workbench.agents.claude_code import paths
from workbench.agents.usage import (
    INCOMPLETE,
    RUNNING_TOTAL,
    UNCOUNTED_BY_AGENT,
    Count,
    Money,
    Reading,
    Tags,
    UsageReader,
    files_under,
    hashed,
    seconds,
)
from workbench.files.lines import LineFormat
from workbench.home import Home

__all__ = ["FACET", "ClaudeCodeUsage"]

_Searches = Annotated[int, Meta(ge=0, le=10**6)] | None
_SIDE_CALLS = ".jsonl.record"
_EXTRA_ITERATIONS = {"compaction", "advisor_message"}
_LONGEST_COST_STATE = 8192


class _CacheWrites(Struct, gc=False):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class _ServerTools(Struct, gc=False):
    web_search_requests: _Searches = 0


class _OutputDetails(Struct, gc=False):
    thinking_tokens: Count = 0


class _Usage(Struct, gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_creation: _CacheWrites | None = None
    output_tokens_details: _OutputDetails | None = None
    server_tool_use: _ServerTools | None = None
    speed: str | None = None
    service_tier: str | None = None
    inference_geo: str | None = None
    iterations: "tuple[_Usage, ...] | None" = None
    type: str | None = None
    model: str | None = None


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = ""
    usage: _Usage | None = None


class _Call(Struct, rename="camel", gc=False):
    model: str | None = None
    request_id: str | None = None
    usage: _Usage | None = None


class _Attachment(Struct, gc=False):
    type: str | None = None
    source: str | None = None
    sent: _Call | None = None
    came: _Call | None = None


class _ModelTotal(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    web_search_requests: _Searches = 0
    cost: Money = field(default=None, name="costUSD")


class _Line(Struct, rename="camel", gc=False):
    type: str | None = None
    timestamp: datetime | None = None
    message: _Message | None = None
    attachment: _Attachment | None = None
    model_usage: dict[str, _ModelTotal] | None = None
    session_id: str | None = None
    request_session_id: str | None = None
    request_id: str | None = None
    uuid: str | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = False
    cwd: str | None = None
    git_branch: str | None = None


class _State(Struct):
    time: float = 0
    cwd: str = ""
    forked_from: str = ""
    sent_models: dict[str, str] = {}


def _wants(line: Any) -> bool:
    return '"usage"' in line or (len(line) < _LONGEST_COST_STATE and '"cost-state"' in line)


def _matters(line: dict[str, Any]) -> bool:
    return line.get("type") in ("assistant", "cost-state")


_TRANSCRIPT = LineFormat(_Line, _wants, _matters)
_RECORD = LineFormat(_Line, lambda line: '"model_call"' in line, lambda _: True)


class ClaudeCodeUsage(UsageReader):
    """One reply is a line per content block, and forks copy lines, so the message id is the key."""

    version = 2
    incomplete = "some replies were logged before they ended, so their output is undercounted"

    def folders(self, home: Home) -> list[Path]:
        return [paths.config_folder(home) / "projects", home.xdg("config") / "claude/projects"]

    def logs(self, folder: Path) -> Iterable[str]:
        return files_under(folder, (".jsonl", _SIDE_CALLS))

    def read(self, reading: Reading) -> None:
        state = reading.state(_State)
        held: tuple[_Line, _Message, _Usage] | None = None
        for line in reading.records(_RECORD if reading.path.endswith(_SIDE_CALLS) else _TRANSCRIPT):
            message = line.message
            if line.type == "assistant" and message and (usage := message.usage) and message.model != "<synthetic>":
                # Of a reply's consecutive lines only the fullest is turned into a row, to save time.
                is_same = held and message.id and message.id == held[1].id
                if held and not (is_same and (usage.output_tokens or 0) >= (held[2].output_tokens or 0)):
                    _add_reply(reading, state, *held)
                held = line, message, usage
                continue
            if held:
                _add_reply(reading, state, *held)
                held = None
            if line.attachment and line.attachment.type == "model_call":
                _add_side_call(reading, state, line, line.attachment)
            elif line.type == "cost-state" and state.time:
                _add_running_total(reading, line, state)
        if held:
            _add_reply(reading, state, *held)


def _add_side_call(reading: Reading, state: _State, line: _Line, call: _Attachment) -> None:
    source = call.source or ""
    if call.sent:
        state.sent_models[source] = call.sent.model or ""
    if call.came and call.came.usage:
        _add_reply(reading, state, line, _Message(call.came.request_id, state.sent_models.get(source)), call.came.usage)


def _add_reply(reading: Reading, state: _State, line: _Line, message: _Message, usage: _Usage) -> None:
    if line.request_session_id and line.request_session_id != line.session_id:
        state.forked_from = line.request_session_id
    state.time, state.cwd = seconds(line.timestamp) or state.time, line.cwd or state.cwd
    tags = Tags(
        message.model or "",
        line.request_session_id or line.session_id or Path(reading.path).stem,
        (line.agent_id or "sidechain") if line.is_sidechain else "",
        state.cwd,
        line.git_branch or "",
        "anthropic",
        _variant(usage.speed, usage.service_tier, usage.inference_geo),
    )
    identity = message.id or line.request_id or line.uuid or f"{line.session_id} {line.timestamp}"
    is_unfinished = message.stop_reason is None
    rank = 1 + is_unfinished + (2 if line.is_sidechain else 0)
    _add_usage(reading, hashed(identity), state.time, tags, usage, 1, INCOMPLETE * is_unfinished, rank)
    for number, extra in enumerate(usage.iterations) if usage.iterations else ():
        if extra.type in _EXTRA_ITERATIONS:
            own = structs.replace(tags, model=extra.model or tags.model)
            flags = UNCOUNTED_BY_AGENT * (extra.type == "compaction")
            _add_usage(reading, hashed(f"{identity}/{number}"), state.time, own, extra, 0, flags, rank)


def _add_usage(  # noqa: PLR0913, PLR0917
    reading: Reading, key: int, time: float, tags: Tags, usage: _Usage, requests: int, flags: int, rank: int
) -> None:
    written, hour = usage.cache_creation_input_tokens or 0, 0
    if writes := usage.cache_creation:
        hour = writes.ephemeral_1h_input_tokens or 0
        if (itemised := hour + (writes.ephemeral_5m_input_tokens or 0)) > written:
            written = itemised
    reading.add(
        key,
        time,
        tags,
        (usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens, written),
        cache_write_1h=hour,
        reasoning=usage.output_tokens_details.thinking_tokens if usage.output_tokens_details else 0,
        web_searches=usage.server_tool_use.web_search_requests if usage.server_tool_use else 0,
        requests=requests,
        flags=flags,
        rank=rank,
    )


@lru_cache(maxsize=64)
def _variant(speed: str | None, tier: str | None, region: str | None) -> str:
    conditions = {
        "speed=fast": speed == "fast",
        "processing=batch": tier == "batch",
        "service_tier=priority": tier == "priority",
        "inference_geo=us": region == "us",
    }
    return ",".join(name for name, holds in conditions.items() if holds)


def _add_running_total(reading: Reading, line: _Line, state: _State) -> None:
    """The line has no time of its own, so it takes that of the last reply."""
    for model, total in (line.model_usage or {}).items():
        counts = (
            total.input_tokens,
            total.output_tokens,
            total.cache_read_input_tokens,
            total.cache_creation_input_tokens,
        )
        # The total names a model with the size of its context window, as in `[1m]`; the replies do not.
        tags = Tags(model.partition("[")[0], line.session_id or "", cwd=state.cwd, parent=state.forked_from)
        key = hashed(f"total {line.session_id} {model} {counts}")
        searches = total.web_search_requests
        reading.add(key, state.time, tags, counts, reported=total.cost, web_searches=searches, flags=RUNNING_TOTAL)


FACET = ClaudeCodeUsage()
