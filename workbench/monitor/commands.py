"""Commands about running processes and logs."""

import sys
import time
from argparse import Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, answer, open_workbench, print_json, print_table, say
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


def _top(options: Namespace) -> None:
    if not _SHORTEST_INTERVAL <= options.interval <= _LONGEST_INTERVAL:
        raise WorkbenchError(f"The interval is from {_SHORTEST_INTERVAL} to {_LONGEST_INTERVAL} seconds.")
    monitor = open_workbench(options).monitor
    with suppress(KeyboardInterrupt):
        while True:
            processes = monitor.sample()[1]
            if sys.stdout.isatty() and not (options.once or options.json):
                print(_CLEAR_SCREEN, end="")
            print_json(processes) if options.json else _print_tree(processes)
            if options.once:
                return
            sys.stdout.flush()
            time.sleep(options.interval)


def _print_tree(processes: "list[Process]") -> None:
    from workbench.monitor.totals import children_of

    children, rows = children_of(processes), []
    pending = [(0, each) for each in reversed(children[None])]
    while pending:
        depth, each = pending.pop()
        pending += [(depth + 1, child) for child in reversed(children[each.pid])]
        cpu = "?" if each.cpu_percent is None else f"{each.cpu_percent:.1f}"
        memory = "?" if each.memory_bytes is None else f"{each.memory_bytes / 1e6:,.0f}"
        name = "  " * depth + " ".join((each.server or each.name).split())
        rows.append([name, each.agent, "orphan" if each.orphan else each.kind, str(each.pid), cpu, memory])
    if rows:
        print_table(["process", "agent", "kind", "pid", "CPU %", "MB"], rows, right_from=3)
    else:
        say("No agent is running.")


def _logs(options: Namespace) -> None:
    lines = open_workbench(options).monitor.logs.lines(options.text, options.source, options.level)
    answer(options, lines, "\n".join(f"{each.source}: {each.text}" for each in lines) or "No lines.")
