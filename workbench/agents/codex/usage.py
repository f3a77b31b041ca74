"""Codex's rollouts, current and old."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeGuard

from msgspec import Meta, Struct, structs

from workbench.agents.codex import codex_home
from workbench.agents.usage import (
    INHERITABLE,
    LATEST_SECOND,
    PARENTS_MODEL,
    Allowance,
    Count,
    Reading,
    Tags,
    UsageReader,
    files_under,
    hashed,
    seconds,
)
from workbench.files.keys import lookup
from workbench.files.lines import LineFormat
from workbench.home import Home

__all__ = ["FACET", "CodexUsage"]

_Seconds = Annotated[float, Meta(ge=0, le=LATEST_SECOND)]
_NEEDED = ("session_meta", "turn_context", "token_usage_record", "token_count", "thread_settings_applied", "compacted")
_MODEL_OUTPUT = {"reasoning", "function_call", "custom_tool_call", "local_shell_call", "web_search_call"}
_LONGEST_SEARCH_CALL = 2000
_STANDARD_TIERS = {None, "", "default", "auto"}


class _Usage(Struct, frozen=True, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count = 0


class _Info(Struct, gc=False):
    total_token_usage: _Usage | None = None
    last_token_usage: _Usage | None = None


class _Window(Struct, gc=False):
    used_percent: Annotated[float, Meta(ge=0)]
    window_minutes: Count = None
    resets_at: _Seconds | datetime | None = None
    resets_in_seconds: _Seconds | None = None


class _RateLimits(Struct, gc=False):
    limit_id: str | None = None
    primary: _Window | None = None
    secondary: _Window | None = None


class _Settings(Struct, gc=False):
    model: str | None = None
    service_tier: str | None = None


class _Payload(Struct, gc=False):
    """The fields that we need of every kind of line."""

    type: str | None = None
    id: str | None = None
    session_id: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None
    git: Any = None
    history_base: Any = None
    subagent_history_start_ordinal: Count = None
    model_provider: str | None = None
    cwd: str | None = None
    model: str | None = None
    role: str | None = None
    action: Any = None
    thread_settings: _Settings | None = None
    response_id: str | None = None
    compaction_response_id: str | None = None
    usage: _Usage | None = None
    thread_token_usage: _Usage | None = None
    info: _Info | None = None
    rate_limits: _RateLimits | None = None


class _Line(Struct, gc=False):
    type: str | None = None
    timestamp: datetime | None = None
    ordinal: int | None = None
    payload: _Payload | None = None


class _Response(Struct, gc=False):
    id: str
    time: float
    tags: Tags
    usage: _Usage
    searches: int


class _State(Struct):
    tags: Tags = Tags()
    turn_model: str = ""
    first_own_ordinal: int = 0
    awaits_first_reply: bool = False
    """A fork that points at its parent's history may repeat the parent's last count before any reply."""
    total: _Usage = _Usage()
    recorded: bool = False
    """Whether the next count is of a response that already has a record."""
    searches: int = 0
    last: _Response | None = None


class CodexUsage(UsageReader):
    """Each response has a record. Old logs have only running counts, which forks copy."""

    version = 2

    def folders(self, home: Home) -> list[Path]:
        return [codex_home(home) / "sessions", codex_home(home) / "archived_sessions"]

    def logs(self, folder: Path) -> Iterable[str]:
        return files_under(folder, (".jsonl", ".jsonl.zst"))

    def read(self, reading: Reading) -> None:
        _Rollout(reading).read()


def _matters(line: dict[str, Any]) -> bool:
    return line.get("type") in _NEEDED or lookup(line, ("payload", "type")) in _NEEDED


class _Rollout:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._state = reading.state(_State)

    def _wants(self, line: Any) -> bool:
        if '"response_item"' not in line or self._state.awaits_first_reply:
            return True
        return len(line) < _LONGEST_SEARCH_CALL and '"web_search_call"' in line

    def read(self) -> None:
        state, limits = self._state, None
        for line in self._reading.records(LineFormat(_Line, self._wants, _matters)):
            payload = line.payload
            if payload is None:
                continue
            is_own = line.ordinal is None or line.ordinal >= state.first_own_ordinal
            if line.type == "token_usage_record" and is_own:
                self._on_record(payload, seconds(line.timestamp))
            elif payload.type == "token_count" and is_own:
                limits = (payload.rate_limits, line.timestamp) if _is_the_plans(payload.rate_limits) else limits
                self._on_count(payload.info, line.timestamp)
            elif line.type == "response_item":
                self._on_item(payload, is_own=is_own)
            else:
                self._on_context(line.type, payload)
        if limits:
            self._reading.progress.allowances = _allowances(*limits)

    def _on_item(self, item: _Payload, *, is_own: bool) -> None:
        if item.role == "assistant" or item.type in _MODEL_OUTPUT:
            self._state.awaits_first_reply = False
        if is_own and item.type == "web_search_call":
            self._state.searches += lookup(item.action, ("type",)) not in ("open_page", "find_in_page")

    def _on_context(self, kind: str | None, payload: _Payload) -> None:
        state = self._state
        # A subagent's file repeats its parent's header after its own.
        if kind == "session_meta" and not state.tags.session:
            state.tags = _thread_tags(payload)
            state.first_own_ordinal = payload.subagent_history_start_ordinal or 0
            state.awaits_first_reply = payload.history_base is not None
        elif kind == "turn_context":
            state.turn_model = payload.model or state.turn_model
            state.tags = structs.replace(state.tags, model=state.turn_model, cwd=payload.cwd or state.tags.cwd)
        elif settings := payload.thread_settings:
            tier = "priority" if settings.service_tier == "fast" else settings.service_tier
            variant = "" if tier in _STANDARD_TIERS else f"service_tier={tier}"
            state.tags = structs.replace(state.tags, model=settings.model or state.tags.model, variant=variant)
        elif kind == "compacted" and state.last and state.last.id == payload.compaction_response_id:
            # After a change of model, the history is compacted by the old one but logged under the new.
            billed = structs.replace(state.last.tags, billed_model=state.turn_model)
            flags = 0 if state.turn_model else PARENTS_MODEL
            self._add(hashed(state.last.id), structs.replace(state.last, tags=billed), flags=flags, rank=0)

    def _on_record(self, record: _Payload, time: float) -> None:
        state = self._state
        if record.usage is None:
            return
        tags = (
            state.tags if record.model in (None, state.tags.model) else structs.replace(state.tags, model=record.model)
        )
        state.last = _Response(record.response_id or f"{tags.session} {time}", time, tags, record.usage, state.searches)
        state.total = record.thread_token_usage or state.total
        state.recorded, state.awaits_first_reply, state.searches = True, False, 0
        self._add(hashed(state.last.id), state.last)

    def _on_count(self, info: _Info | None, moment: datetime | None) -> None:
        state = self._state
        if info is None or info.total_token_usage is None:
            return
        total, before, is_recorded = info.total_token_usage, state.total, state.recorded
        state.total, state.recorded = total, False
        if is_recorded or total == before or state.awaits_first_reply:
            return
        usage = info.last_token_usage or _increase(before, total)
        if usage.input_tokens or usage.output_tokens:
            if not state.tags.session:
                state.tags = structs.replace(state.tags, session=Path(self._reading.path).name.partition(".")[0])
            counts = [count or 0 for each in (total, usage) for count in structs.astuple(each)]
            key = hashed(str(counts)) ^ hashed(state.tags.subagent or state.tags.session)
            self._add(key, _Response("", seconds(moment), state.tags, usage, state.searches), flags=INHERITABLE)
            state.searches = 0

    def _add(self, key: int, response: _Response, *, flags: int = 0, rank: int = 1) -> None:
        usage = response.usage
        read, write = usage.cached_input_tokens or 0, usage.cache_write_input_tokens or 0
        counts = (max((usage.input_tokens or 0) - read - write, 0), usage.output_tokens, read, write)
        self._reading.add(
            key,
            response.time,
            response.tags,
            counts,
            reasoning=usage.reasoning_output_tokens,
            web_searches=response.searches,
            flags=flags,
            rank=rank,
        )


def _thread_tags(meta: _Payload) -> Tags:
    spawner = lookup(meta.source, ("subagent", "thread_spawn", "parent_thread_id"))
    starter = meta.parent_thread_id or (spawner if isinstance(spawner, str) else "")
    thread, branch = meta.id or "", lookup(meta.git, ("branch",))
    session = meta.session_id or starter or thread
    return Tags(
        session=session,
        subagent="" if session == thread else thread,
        cwd=meta.cwd or "",
        branch=branch if isinstance(branch, str) else "",
        provider=meta.model_provider or "openai",
        parent=meta.forked_from_id or starter,
    )


def _increase(before: _Usage, after: _Usage) -> _Usage:
    pairs = zip(structs.astuple(before), structs.astuple(after), strict=True)
    return _Usage(*(max((new or 0) - (old or 0), 0) for old, new in pairs))


def _is_the_plans(limits: _RateLimits | None) -> TypeGuard[_RateLimits]:
    """Some models have an allowance of their own, under another id."""
    return bool(limits and limits.limit_id in (None, "codex") and (limits.primary or limits.secondary))


def _allowances(limits: _RateLimits, moment: datetime | None) -> list[Allowance]:
    def resets_at(window: _Window) -> float | None:
        if window.resets_in_seconds is not None:
            return seconds(moment) + window.resets_in_seconds
        return seconds(window.resets_at) if isinstance(window.resets_at, datetime) else window.resets_at

    windows = filter(None, (limits.primary, limits.secondary))
    return [Allowance(seconds(moment), each.used_percent, each.window_minutes, resets_at(each)) for each in windows]


FACET = CodexUsage()
