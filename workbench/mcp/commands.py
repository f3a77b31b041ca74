"""Commands about MCP servers."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from functools import partial
from typing import Any

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.errors import WorkbenchError
from workbench.mcp.testing.commands import register_test

__all__ = ["register"]

_SCOPES = ("user", "project", "local")


def register(commands: Commands) -> None:
    parser = add_command(commands, "mcp", _list, "list, test, add, remove, copy and switch MCP servers")
    parser.set_defaults(agent=None)
    verbs = parser.add_subparsers(metavar="ACTION")
    add_command(verbs, "list", _list, "list every agent's servers").add_argument("--agent")
    register_test(verbs)
    add = add_command(verbs, "add", _add, "add a server: NAME URL, or NAME -- COMMAND ARGUMENT...", writes=True)
    remove = add_command(verbs, "remove", _remove, "remove a server", writes=True)
    copy = add_command(verbs, "copy", _copy, "copy a server to another agent, in its dialect", writes=True)
    switches = [
        add_command(verbs, verb, partial(_switch, on=on), f"{verb} a server or one of its tools", writes=True)
        for verb, on in (("enable", True), ("disable", False))
    ]
    for each in (add, remove, copy, *switches):
        each.add_argument("name", metavar="NAME")
    for each in (add, remove, copy):
        each.add_argument("--from" if each is copy else "--agent", dest="agent", metavar="AGENT", required=True)
    add.add_argument("target", metavar="TARGET", nargs="+", help="a URL, or a command and its arguments")
    add.add_argument("--transport", choices=["stdio", "http", "sse"], help="default: http for a URL")
    add.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="a value may hold ${VARIABLE}")
    add.add_argument("--header", action="append", default=[], metavar="NAME:VALUE")
    fields = "client_id, client_secret, callback_port or scopes"
    add.add_argument("--oauth", action="append", default=[], metavar="FIELD=VALUE", help=fields)
    add.add_argument("--verify", action="store_true", help="start it first, and write nothing unless it answers")
    copy.add_argument("--to", metavar="AGENT", required=True)
    copy.add_argument("--as", dest="new_name", metavar="NAME")
    for each in (add, copy):
        each.add_argument("--scope", choices=_SCOPES, default="user")
    remove.add_argument("--scope", choices=_SCOPES, help="default: the entry that counts")
    for each in switches:
        whose = each.add_mutually_exclusive_group(required=True)
        whose.add_argument("--agent")
        whose.add_argument("--everywhere", action="store_true", help="in every agent that has it")
        extent = each.add_mutually_exclusive_group()
        extent.add_argument("--here", action="store_true", help="only for this project")
        extent.add_argument("--tool", help="only this tool")


def _list(options: Namespace) -> None:

    feature = open_workbench(options).services.mcp
    servers = feature.servers(options.agent)
    with redirect_stdout(sys.stderr):
        for finding in feature.findings():
            if finding.severity == "error" and options.agent in {None, finding.agent}:
                say(f"{finding.file}: {finding.message}")
    if options.json:
        print_json(servers)
        return
    states = (each.reason or (f"needs {', '.join(each.missing)}" if each.missing else "on") for each in servers)
    rows = [[s.agent, s.name, s.scope, s.transport, s.target, state] for s, state in zip(servers, states, strict=True)]
    print_table(["agent", "name", "scope", "transport", "target", "state"], rows)


def _pairs(items: list[str], separator: str) -> dict[str, str]:
    if not all(separator in item for item in items):
        raise WorkbenchError(f"Write it as NAME{separator}VALUE.")
    return {name.strip(): value.lstrip() for name, value in (item.split(separator, 1) for item in items)}


def _add(options: Namespace) -> None:
    target = options.target if options.target[1:] else options.target[0]
    named = {
        "env": _pairs(options.env, "="),
        "headers": _pairs(options.header, ":"),
        "oauth": _pairs(options.oauth, "="),
    }
    given: dict[str, Any] = {key: value for key, value in (named | {"transport": options.transport}).items() if value}
    add = partial(open_workbench(options).add_server, scope=options.scope, verify=options.verify)
    carry_out(add(options.agent, options.name, target, **given), options)


def _remove(options: Namespace) -> None:
    carry_out(open_workbench(options).remove_server(options.agent, options.name, options.scope), options)


def _copy(options: Namespace) -> None:
    workbench = open_workbench(options)
    carry_out(workbench.copy_server(options.name, options.agent, options.to, options.scope, options.new_name), options)


def _switch(options: Namespace, *, on: bool) -> None:
    workbench = open_workbench(options)
    if options.everywhere and (options.here or options.tool):
        raise WorkbenchError("--here and --tool are for one --agent.")
    if options.everywhere:
        change = workbench.switch_everywhere("mcp", options.name, on=on)
    else:
        change = workbench.switch_server(options.agent, options.name, on=on, here=options.here, tool=options.tool)
    carry_out(change, options)
