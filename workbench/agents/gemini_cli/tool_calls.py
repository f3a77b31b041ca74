"""Calls in Gemini CLI's chat logs. A reply is written several times, and copied by imports."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from workbench.agents.tool_calls import Call, CallReader, lines_with

__all__ = ["FACET"]

# The tool's own name is cut at 63 characters, and does not say where the server's name ends.
_SHOWN_SERVER = re.compile(r"\S+ \((.+) MCP Server\)")


class _Arguments(Struct, frozen=True):
    name: object = None


class _ToolCall(Struct, rename="camel"):
    id: str = ""
    name: str = ""
    display_name: str = ""
    args: _Arguments = _Arguments()


class _Entry(Struct, rename="camel"):
    id: str = ""
    tool_calls: list[_ToolCall] = []
    messages: "list[_Entry]" = []
    changes: "_Entry | None" = field(default=None, name="$set")


class GeminiCliCalls(CallReader):
    separator = "_"

    def calls(self, log: str) -> Iterator[Call]:
        if log.endswith(".json"):
            yield from _calls_of(msgspec.json.decode(Path(log).read_text("utf-8-sig"), type=_Entry))
            return
        for entry in lines_with(log, _Entry, '"mcp_', "MCP Server)", '"activate_skill"'):
            yield from _calls_of(entry)


def _calls_of(entry: _Entry) -> Iterator[Call]:
    for call in entry.tool_calls:
        key = f"{entry.id} {call.id}"
        if shown := _SHOWN_SERVER.fullmatch(call.display_name):
            yield Call(key, "server", shown[1])
        elif call.name.startswith("mcp_"):
            yield Call(key, "tool", call.name.removeprefix("mcp_"))
        elif call.name == "activate_skill" and isinstance(call.args.name, str):
            yield Call(key, "skill", call.args.name)
    for inner in [*entry.messages, *filter(None, [entry.changes])]:
        yield from _calls_of(inner)


FACET = GeminiCliCalls()
