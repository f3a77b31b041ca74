"""Months of invented usage, written in each agent's own log format."""

import json
import random
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from workbench.core.demo_files import write_file
from workbench.home import Home

__all__ = ["write"]

_DAYS = 100
_BRANCHES = ("main", "checkout-redesign", "fix-rounding", "upgrade-deps")
_MODELS = {
    "claude-code": ("claude-sonnet-4-5", "claude-sonnet-4-5", "claude-opus-4-6", "claude-haiku-4-5"),
    "codex": ("gpt-5.5", "gpt-5.3-codex"),
    "gemini-cli": ("gemini-2.5-pro", "gemini-2.5-flash"),
    "opencode": ("claude-sonnet-4-5", "house-model-7b"),
}
_PROMPTS = (
    *("Find out why the tests are slow", "Add a filter by price", "Review this branch", "Upgrade the dependencies"),
    *("Explain how refunds work", "Fix the flaky checkout test", "Write the release notes", "Remove dead code"),
)
_OPENCODE_TABLES = """
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, time_created INTEGER, title TEXT, directory TEXT);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, data TEXT);
"""
_AGENT_WEIGHTS = (10, 5, 2, 1)
_EFFORTS = ("medium", "high", "high", "low")
_VERSIONS = {"claude-code": ("2.1.358", "2.1.320", "2.1.291"), "codex": ("0.177.4", "0.171.0", "0.165.2")}
_DAYS_PER_VERSION = 34
_SATURDAY = 5
_PAUSE_CHANCE = 0.04


@dataclass(frozen=True)
class _Request:
    id: str
    time: datetime
    fresh: int
    output: int
    read: int
    write: int

    @property
    def whole_input(self) -> int:
        return self.fresh + self.write + self.read

    @property
    def stamp(self) -> str:
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class _Conversation:
    id: str
    agent: str
    model: str
    project: Path
    branch: str
    requests: list[_Request]
    age: int
    is_for_work: bool
    """Whether it is a second account's, where its agent has one."""

    @property
    def effort(self) -> str:
        return _EFFORTS[self.requests[0].fresh % len(_EFFORTS)]

    @property
    def version(self) -> str:
        return _VERSIONS[self.agent][self.age // _DAYS_PER_VERSION]

    @property
    def prompt(self) -> str:
        return _PROMPTS[self.requests[0].output % len(_PROMPTS)]


def write(home: Home, projects: list[Path]) -> None:
    conversations = [*_conversations(projects, datetime.now(UTC))]
    for talk in conversations:
        if log_of := {"claude-code": _claude, "codex": _codex, "gemini-cli": _gemini}.get(talk.agent):
            file, lines = log_of(home.path, talk)
            write_file(file, "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
    _opencode(home, [talk for talk in conversations if talk.agent == "opencode"])


def _conversations(projects: list[Path], now: datetime) -> Iterator[_Conversation]:
    dice = random.Random(7)  # noqa: S311

    def new_id() -> str:
        return str(uuid.UUID(int=dice.getrandbits(128), version=4))

    for age in range(_DAYS):
        day = now - timedelta(days=age)
        # Use grows over the months, and rests at weekends.
        for _ in range(dice.randint(0, 1) if day.weekday() >= _SATURDAY and age else dice.randint(2, 5 - age // 40)):
            (agent,) = dice.choices([*_MODELS], _AGENT_WEIGHTS)
            time, context, requests = day - timedelta(minutes=dice.randint(45, 400)), 0, []
            for _ in range(int(dice.lognormvariate(2.9, 0.7)) + 2):
                is_pause = dice.random() < _PAUSE_CHANCE
                time += timedelta(seconds=dice.randint(400, 1500) if is_pause else dice.randint(8, 60))
                added, read = dice.randint(500, 5000) if context else 18_000, 0 if is_pause else context
                context = min(context + added, 190_000)
                request_id, fresh, output = new_id(), dice.randint(3, 60), dice.randint(80, 1800)
                requests.append(_Request(request_id, min(time, now), fresh, output, read, context - read))
            (project,) = dice.choices(projects, (5, 3, 1))
            name, model, branch = new_id(), dice.choice(_MODELS[agent]), dice.choice(_BRANCHES)
            yield _Conversation(name, agent, model, project, branch, requests, age, is_for_work=project == projects[1])


def _claude(home: Path, talk: _Conversation) -> tuple[Path, list[Any]]:
    place = {"sessionId": talk.id, "cwd": str(talk.project), "gitBranch": talk.branch, "version": talk.version}
    prompt = {"role": "user", "content": talk.prompt}
    lines: list[Any] = [{"type": "user", "timestamp": talk.requests[0].stamp, "message": prompt, **place}]
    for request in talk.requests:
        usage = {
            "input_tokens": request.fresh,
            "output_tokens": request.output,
            "cache_read_input_tokens": request.read,
            "cache_creation_input_tokens": request.write,
        }
        message = {
            "id": f"msg_{request.id}",
            "role": "assistant",
            "model": talk.model,
            "stop_reason": "end_turn",
            "usage": usage,
        }
        lines.append(
            {"type": "assistant", "timestamp": request.stamp, "message": message, "effort": talk.effort, **place}
        )
    if number := _BRANCHES.index(talk.branch):
        link = {"prNumber": 40 + number, "prRepository": f"example/{talk.project.name}", "sessionId": talk.id}
        lines.append({"type": "pr-link", "timestamp": talk.requests[-1].stamp, **link})
    account = ".claude-work" if talk.is_for_work else ".claude"
    return home / account / "projects" / f"-work-{talk.project.name}" / f"{talk.id}.jsonl", lines


def _codex(home: Path, talk: _Conversation) -> tuple[Path, list[Any]]:
    first, last = talk.requests[0], talk.requests[-1]
    meta = {"id": talk.id, "cwd": str(talk.project), "model_provider": "openai", "git": {"branch": talk.branch}}
    events: list[tuple[_Request, str, Any]] = [
        (first, "session_meta", meta | {"cli_version": talk.version}),
        (first, "turn_context", {"model": talk.model, "effort": talk.effort}),
        (first, "event_msg", {"type": "user_message", "message": talk.prompt}),
    ]
    for request in talk.requests:
        usage = {
            "input_tokens": request.whole_input,
            "cached_input_tokens": request.read,
            "output_tokens": request.output,
        }
        record = {"response_id": f"resp_{request.id}", "model": talk.model, "usage": usage}
        events.append((request, "token_usage_record", record))
    weekly = {"used_percent": 38.0, "window_minutes": 10_080, "resets_at": int(last.time.timestamp()) + 400_000}
    events.append((last, "event_msg", {"type": "token_count", "info": None, "rate_limits": {"primary": weekly}}))
    folder = home / ".codex/sessions" / f"{first.time:%Y/%m/%d}"
    file = folder / f"rollout-{first.time:%Y-%m-%dT%H-%M-%S}-{talk.id}.jsonl"
    return file, [{"timestamp": request.stamp, "type": kind, "payload": payload} for request, kind, payload in events]


def _gemini(home: Path, talk: _Conversation) -> tuple[Path, list[Any]]:
    folder = home / ".gemini/tmp" / talk.project.name
    write_file(folder / ".project_root", str(talk.project))
    replies = [
        {
            "id": request.id,
            "timestamp": request.stamp,
            "type": "gemini",
            "model": talk.model,
            "tokens": {"input": request.whole_input, "cached": request.read, "output": request.output},
        }
        for request in talk.requests
    ]
    prompt = {"id": talk.id, "timestamp": talk.requests[0].stamp, "type": "user", "content": [{"text": talk.prompt}]}
    name = f"session-{talk.requests[0].time:%Y-%m-%dT%H-%M}-{talk.id[:8]}.jsonl"
    return folder / "chats" / name, [{"sessionId": talk.id, "kind": "main"}, prompt, *replies]


def _opencode(home: Home, conversations: list[_Conversation]) -> None:
    file = home.xdg("data") / "opencode/opencode.db"
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(_OPENCODE_TABLES)
        for talk in conversations:
            times, session = [int(request.time.timestamp() * 1000) for request in talk.requests], f"ses_{talk.id}"
            row = (session, times[0], talk.prompt, str(talk.project))
            database.execute("INSERT INTO session VALUES (?, NULL, ?, ?, ?)", row)
            asked = (f"msg_{talk.id}", session, times[0], times[0], json.dumps({"role": "user"}))
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", asked)
            said = (f"prt_{talk.id}", asked[0], session, json.dumps({"type": "text", "text": talk.prompt}))
            database.execute("INSERT INTO part VALUES (?, ?, ?, ?)", said)
            for request, time in zip(talk.requests, times, strict=True):
                data = {
                    "role": "assistant",
                    "modelID": talk.model,
                    "time": {"created": time},
                    "cost": 0,
                    "providerID": "anthropic" if talk.model.startswith("claude") else "house",
                    "path": {"cwd": str(talk.project)},
                    "tokens": {
                        "input": request.fresh,
                        "output": request.output,
                        "cache": {"read": request.read, "write": request.write},
                    },
                }
                reply = (f"msg_{request.id}", session, time, time, json.dumps(data))
                database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", reply)
