"""How an adapter lists and reads its agent's conversations. It gives text as logged; the feature masks it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec import Struct

from workbench.agents.contract import Facet
from workbench.agents.usage import seconds
from workbench.files.lines import Cursor, LineFormat, LineLog
from workbench.transcripts import Step

__all__ = [
    "COMPACTED",
    "ConversationReader",
    "Event",
    "Result",
    "Thread",
    "decoded",
    "events_in",
    "first_records",
    "text_of",
    "thread_id",
    "time_of",
    "tool_step",
]

Record = TypeVar("Record")

COMPACTED = "The conversation was compacted."
_TELLING_ARGUMENTS = ("command", "cmd", "file_path", "filePath", "pattern", "path", "query", "url", "description")
_HEAD_BLOCK_BYTES = 1 << 16


def thread_id(session: str, subagent: str = "") -> str:
    return f"{session}/{subagent}" if subagent and subagent != session else session


class Thread(Struct, gc=False):
    """A conversation, or a subagent's part of one. `session` and `subagent` are as in the ledger."""

    log: str
    session: str
    subagent: str = ""
    title: str = ""
    parent: str = ""
    """The id of the thread that started this subagent, or that this conversation was forked from."""
    cwd: str = ""
    started: float = 0
    origin: str = ""
    """Where a copy does not name its source: what both share. The earliest is then taken as the parent."""

    @property
    def id(self) -> str:
        return thread_id(self.session, self.subagent)


class Result(Struct, frozen=True):
    """What an earlier step's call returned."""

    call: str
    output: str
    diff: str = ""


Event = Step | Result


class ConversationReader(Facet, ABC):
    """Reads the logs that the agent's UsageReader finds."""

    module = "conversations"
    side_calls: ClassVar[str] = ""
    """What the ledger names as a subagent, but is the conversation's own work, such as compacting it."""

    @abstractmethod
    def threads(self, log: str) -> Iterable[Thread]:
        """The threads in one log, from as little of it as will do."""

    @abstractmethod
    def events(self, thread: Thread, others: Mapping[str, Thread]) -> Iterator[Event]:
        """In order, and lazily where the format allows. A fork begins with what it inherited."""

    def resume(self, session: str) -> list[str]:  # noqa: ARG002
        """The command that takes a conversation up again, if there is one."""
        return []


def decoded(data: bytes | str, kind: type[Record]) -> Record | None:
    """The standard parser comes second, since it alone accepts the half emoji that JavaScript can write."""
    try:
        return msgspec.json.decode(data, type=kind)
    except (ValueError, TypeError, RecursionError):
        try:
            return msgspec.convert(json.loads(data), kind)
        except (ValueError, TypeError, RecursionError):
            return None


def _form(record: type[Record], marks: tuple[str, ...]) -> LineFormat[Record]:
    def wants(line: Any) -> bool:
        for mark in marks:  # noqa: SIM110 - a generator for each line takes longer than the search
            if mark in line:
                return True
        return False

    return LineFormat(record, wants, lambda _: True)


def first_records(log: str, record: type[Record], *marks: str) -> Iterator[Record]:
    """The lines with one of `marks`, read in small blocks, for a caller that stops early."""
    if log.endswith(".zst"):
        yield from LineLog(log, Cursor()).records(_form(record, marks))
        return
    wanted = [mark.encode() for mark in marks]
    with open(log, "rb", buffering=_HEAD_BLOCK_BYTES) as file:  # noqa: PTH123 - a Path for each of many files is slow
        for line in file:
            if any(map(line.__contains__, wanted)) and (found := decoded(line, record)):
                yield found


def events_in(
    log: str, record: type[Record], events_of: Callable[[Record], Iterable[Event]], *marks: str
) -> Iterator[Event]:
    """The events of the lines with one of `marks`, and then a notice of any that could not be read."""
    lines = LineLog(log, Cursor())
    for line in lines.records(_form(record, marks)):
        yield from events_of(line)
    if bad := lines.bad_lines:
        more = f" and {len(bad) - 1} more" if len(bad) > 1 else ""
        yield Step("notice", f"Line {min(bad)}{more} of the log cannot be read.")


def time_of(moment: datetime | None) -> float:
    return seconds(moment) if moment else 0


def text_of(content: Any) -> str:
    """A string, or the text of a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    text = content.get("text") if isinstance(content, dict) else content
    return text if isinstance(text, str) else ""


def tool_step(name: str, arguments: Any, time: float, call: str) -> Step:
    if isinstance(arguments, dict):
        summary = next((arguments[key] for key in _TELLING_ARGUMENTS if arguments.get(key)), "")
        summary = " ".join(map(str, summary)) if isinstance(summary, list) else str(summary)
        return Step("tool", summary, name, json.dumps(arguments, ensure_ascii=False), time=time, call=call)
    text = text_of(arguments)
    return Step("tool", text.partition("\n")[0], name, text, time=time, call=call)
