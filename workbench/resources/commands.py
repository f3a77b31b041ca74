"""The commands for shared resources."""

import argparse
from typing import Any

from workbench.core.commands import Commands, Invocation, add_command, print_table, say, warn
from workbench.errors import WorkbenchError

__all__ = ["register"]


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


def _resources(call: Invocation, *, action: str, name: str | None, agent: str | None, **options: Any) -> None:
    fields = {field: value for field, value in options.items() if value is not None}
    if name is None and action in {"set", "remove", "end"}:
        raise WorkbenchError(f"Name it: workbench resources {action} {'TICKET' if action == 'end' else 'NAME'}")
    if fields and action != "set":
        raise WorkbenchError("Those options are for: workbench resources set NAME")
    match action, name:
        case "end", str(ticket):
            _end(call, ticket)
        case "set", str(resource):
            call.carry_out(call.workbench.declare_resource(resource, agent=agent, **fields))
        case "remove", str(resource):
            call.carry_out(call.workbench.remove_resource(resource, agent=agent))
        case "connect", _:
            call.carry_out(call.workbench.connect_resources(*filter(None, (name, agent))))
        case _:
            _list(call)


def _list(call: Invocation) -> None:
    survey = call.workbench.services.resources.survey()
    resources = [
        (
            row.name,
            f"{row.holders} in {survey.agents[row.agent]}" if row.agent else f"{row.held} of {row.holders}",
            f"{row.usual_minutes}/{row.longest_minutes}",
            " ".join(row.description.split()),
        )
        for row in survey.resources
    ]
    leases = [
        (
            row.ticket,
            row.resource,
            f"{row.state} ({row.position})" if row.position else row.state,
            f"{row.expires.astimezone():%H:%M}" if row.expires else "",
            f"{row.who} (process {row.pid})",
        )
        for row in survey.leases
    ]
    advice = "None is declared or found. Add one with `workbench resources set NAME --description TEXT`."
    header = ("resource", "held", "usual/longest min", "description")
    call.table(survey, header, resources, empty="" if survey.problems else advice)
    if leases and not call.json:
        say("")
        print_table(("ticket", "resource", "state", "until", "who"), leases)
    if survey.problems:
        raise WorkbenchError("\n".join(survey.problems))


def _end(call: Invocation, ticket: str) -> None:
    if call.dry_run:
        raise WorkbenchError("Ending a lease changes no settings, so it has no dry run. Nothing was ended.")
    lease = call.workbench.end_lease(ticket)
    verb = "waits for" if lease.state == "waiting" else "holds"
    call.answer(lease, f"{lease.who} no longer {verb} {lease.resource}.")


def _lease(call: Invocation, *, name: str, minutes: float | None, keep_running: bool, command: list[str]) -> int:
    from workbench.home import Home
    from workbench.resources.board import Board
    from workbench.resources.running import run_leased

    def tell(text: str) -> None:
        warn(f"workbench: {text}")

    home = Home.locate(call.workbench.context.home if call.demo else call.home)
    command = command[1:] if command[0] == "--" else command
    board = Board(home.data)
    return run_leased(board, name, command, tell, minutes=minutes, keep_running=keep_running)
