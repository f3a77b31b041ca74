"""Commands about running processes and logs."""

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, Invocation, add_command
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.monitor.records import Process

__all__ = ["register"]

_CLEAR_SCREEN = "\x1b[H\x1b[2J"
_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 0.1, 60


def register(commands: Commands) -> None:
    top = add_command(commands, "top", _top, "show the agents' processes, with CPU and memory")
    top.add_argument("--once", action="store_true", help="print one sample and stop")
    top.add_argument("--interval", type=float, default=2, metavar="SECONDS")
    logs = add_command(commands, "logs", _logs, "print the latest lines of the agents' logs, masked")
    logs.add_argument("text", nargs="?", default="", metavar="TEXT", help="only lines that hold this")
    logs.add_argument("--source")
    logs.add_argument("--level", default="debug", choices=["debug", "info", "warning", "error"], help="this or worse")


def _top(call: Invocation, *, once: bool, interval: float) -> None:
    if not _SHORTEST_INTERVAL <= interval <= _LONGEST_INTERVAL:
        raise WorkbenchError(f"The interval is from {_SHORTEST_INTERVAL} to {_LONGEST_INTERVAL} seconds.")
    monitor = call.workbench.monitor
    with suppress(KeyboardInterrupt):
        while True:
            processes = monitor.sample()[1]
            if sys.stdout.isatty() and not (once or call.json):
                print(_CLEAR_SCREEN, end="")
            _print_tree(call, processes)
            if once:
                return
            sys.stdout.flush()
            time.sleep(interval)


def _print_tree(call: Invocation, processes: "list[Process]") -> None:
    from workbench.monitor.totals import children_of

    children, rows = children_of(processes), []
    pending = [(0, root) for root in reversed(children[None])]
    while pending:
        depth, process = pending.pop()
        pending += [(depth + 1, child) for child in reversed(children[process.pid])]
        cpu = "?" if process.cpu_percent is None else f"{process.cpu_percent:.1f}"
        memory = "?" if process.memory_bytes is None else f"{process.memory_bytes / 1e6:,.0f}"
        name = "  " * depth + " ".join((process.server or process.name).split())
        rows.append([name, process.agent, "orphan" if process.orphan else process.kind, str(process.pid), cpu, memory])
    header = ["process", "agent", "kind", "pid", "CPU %", "MB"]
    call.table(processes, header, rows, right_from=3, empty="No agent is running.")


def _logs(call: Invocation, *, text: str, source: str | None, level: str) -> None:
    lines = call.workbench.monitor.logs.lines(text, source, level)
    call.answer(lines, "\n".join(f"{line.source}: {line.text}" for line in lines) or "No lines.")
