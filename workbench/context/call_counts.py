"""How often each tool and skill was called, in the logs that are still on disk."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from workbench.agents import all_agents
from workbench.agents.databases import signature
from workbench.agents.facets.tool_calls import Call, CallReader
from workbench.agents.facets.usage import UsageReader
from workbench.agents.log_folders import logs_of
from workbench.core.computer import Computer

__all__ = ["Counts", "Report", "agents_with_call_logs", "logged_calls", "skill_calls"]

Counts = dict[tuple[str, str], int]
Report = Callable[[float, float], None]

_read_already: dict[str, tuple[object, frozenset[Call]]] = {}


def agents_with_call_logs(computer: Computer) -> set[str]:
    """The agents for which no calls means none, and not that nothing is known."""
    return {agent for agent, _, logs in _logs(computer) if next(logs, None)}


def skill_calls(computer: Computer) -> Counts:
    """Count the calls of skills, by agent id and skill name."""
    found = logged_calls(computer, None)
    return dict(Counter((agent, call.name) for agent, _, calls in found for call in calls if call.kind == "skill"))


def _logs(computer: Computer) -> Iterator[tuple[str, CallReader, Iterator[str]]]:
    for agent in all_agents():
        if (reader := agent.facet(CallReader)) and (usage := agent.facet(UsageReader)):
            yield agent.id, reader, logs_of(agent.id, usage, computer.home)


def logged_calls(computer: Computer, report: Report | None) -> Iterator[tuple[str, CallReader, list[Call]]]:
    found = [(agent, reader, [*logs]) for agent, reader, logs in _logs(computer)]
    done, total = 0, sum(len(logs) for *_, logs in found)
    for agent, reader, logs in found:
        distinct: dict[str, Call] = {}
        for log in logs:
            for call in _calls_in(reader, log):
                # Of two copies, the one that names its server outright is the surer.
                if call.kind == "server" or call.key not in distinct:
                    distinct[call.key] = call
            done += 1
            if report:
                report(done, total)
        yield agent, reader, [*distinct.values()]


def _calls_in(reader: CallReader, log: str) -> frozenset[Call]:
    calls: list[Call] = []
    # A log that cannot be read is reported with the spending; what came before the damage counts.
    with suppress(OSError, ValueError, RecursionError, sqlite3.Error):
        stamp = signature(log)
        if log in _read_already and _read_already[log][0] == stamp:
            return _read_already[log][1]
        calls.extend(reader.calls(log))
        _read_already[log] = stamp, frozenset(calls)
    return frozenset(calls)
