"""The commands for shared resources."""

import argparse
import sys
from argparse import Namespace
from contextlib import redirect_stdout

from workbench.core.commands import (
    Commands,
    add_command,
    answer,
    carry_out,
    open_workbench,
    print_json,
    print_table,
    say,
)
from workbench.errors import WorkbenchError

__all__ = ["register"]

_FIELDS = ("description", "holders", "usual_minutes", "longest_minutes")


def register(commands: Commands) -> None:
    parser = add_command(commands, "resources", _resources, "list and declare things to take turns with", writes=True)
    parser.add_argument("action", nargs="?", default="list", choices=["list", "set", "remove", "end", "connect"])
    parser.add_argument("name", nargs="?", metavar="NAME", help="a resource; for end, a ticket; for connect, an agent")
    parser.add_argument("--description", metavar="TEXT", help="tells agents when to lease it")
    parser.add_argument("--holders", type=int, metavar="N", help="how many may hold it at once (default: 1)")
    parser.add_argument("--usual-minutes", type=int, metavar="N", help="the usual lease (default: 30)")
    parser.add_argument("--longest-minutes", type=int, metavar="N", help="the longest lease (default: 240)")
    parser.add_argument("--agent", help="set or remove one of the resources that this agent keeps by itself")

    lease = add_command(commands, "lease", _lease, "wait for a turn with a resource, then run a command")
    lease.usage = "%(prog)s [options] NAME -- COMMAND ..."
    lease.epilog = "If the lease is ended or runs out, the command is stopped and the exit status is 124."
    lease.add_argument("name", metavar="NAME")
    lease.add_argument("--minutes", type=float, metavar="N", help="the lease's length (default: the longest)")
    lease.add_argument("--keep-running", action="store_true", help="if the lease is lost, only say so")
    # Any other `nargs` would drop a `--` of the command's own, or swallow our options.
    lease.add_argument("command", metavar="COMMAND", nargs=argparse.PARSER)


def _resources(options: Namespace) -> None:
    action, name = options.action, options.name
    fields = {field: getattr(options, field) for field in _FIELDS if getattr(options, field) is not None}
    if name is None and action in {"set", "remove", "end"}:
        raise WorkbenchError(f"Name it: workbench resources {action} {'TICKET' if action == 'end' else 'NAME'}")
    if fields and action != "set":
        raise WorkbenchError("Those options are for: workbench resources set NAME")
    if action == "list":
        _list(options)
    elif action == "end":
        _end(options)
    elif action == "set":
        carry_out(open_workbench(options).declare_resource(name, agent=options.agent, **fields), options)
    elif action == "remove":
        carry_out(open_workbench(options).remove_resource(name, agent=options.agent), options)
    else:
        carry_out(open_workbench(options).connect_resources(*filter(None, (name, options.agent))), options)


def _list(options: Namespace) -> None:

    survey = open_workbench(options).services.resources.survey()
    resources = [
        (
            each.name,
            f"{each.holders} in {survey.agents[each.agent]}" if each.agent else f"{each.held} of {each.holders}",
            f"{each.usual_minutes}/{each.longest_minutes}",
            " ".join(each.description.split()),
        )
        for each in survey.resources
    ]
    leases = [
        (
            each.ticket,
            each.resource,
            f"{each.state} ({each.position})" if each.position else each.state,
            f"{each.expires.astimezone():%H:%M}" if each.expires else "",
            f"{each.who} (process {each.pid})",
        )
        for each in survey.leases
    ]
    if options.json:
        print_json(survey)
    elif resources:
        print_table(("resource", "held", "usual/longest min", "description"), resources)
    elif not survey.problems:
        say("None is declared or found. Add one with `workbench resources set NAME --description TEXT`.")
    if leases and not options.json:
        say("")
        print_table(("ticket", "resource", "state", "until", "who"), leases)
    if survey.problems:
        raise WorkbenchError("\n".join(survey.problems))


def _end(options: Namespace) -> None:
    if options.dry_run:
        raise WorkbenchError("Ending a lease changes no settings, so it has no dry run. Nothing was ended.")
    lease = open_workbench(options).end_lease(options.name)
    answer(
        options,
        lease,
        f"{lease.who} no longer {'waits for' if lease.state == 'waiting' else 'holds'} {lease.resource}.",
    )


def _lease(options: Namespace) -> int:
    from workbench.home import Home
    from workbench.resources.board import Board
    from workbench.resources.running import run_leased

    def tell(text: str) -> None:
        with redirect_stdout(sys.stderr):
            say(f"workbench: {text}")

    home = Home.locate(open_workbench(options).context.home if options.demo else options.home)
    command = options.command[options.command[0] == "--" :]
    board = Board(home.data)
    return run_leased(board, options.name, command, tell, minutes=options.minutes, keep_running=options.keep_running)
