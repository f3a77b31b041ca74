"""Commands about MCP servers."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from functools import partial

from workbench.cli.common import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.cli.mcp_testing import register_test
from workbench.errors import WorkbenchError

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
        each.add_argument("--from" if each is copy else "--agent", dest="agent", metavar="AGENT", required=True)
    add.add_argument("target", metavar="TARGET", nargs="+", help="a URL, or a command and its arguments")
    add.add_argument("--transport", choices=["stdio", "http", "sse"], help="default: http for a URL")
    add.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="a value may hold ${VARIABLE}")
    add.add_argument("--header", action="append", default=[], metavar="NAME:VALUE")
    copy.add_argument("--to", metavar="AGENT", required=True)
    copy.add_argument("--as", dest="new_name", metavar="NAME")
    for each in (add, copy):
        each.add_argument("--scope", choices=_SCOPES, default="user")
    remove.add_argument("--scope", choices=_SCOPES, help="default: the entry that counts")
    for each in switches:
        extent = each.add_mutually_exclusive_group()
        extent.add_argument("--here", action="store_true", help="only for this project")
        extent.add_argument("--tool", help="only this tool")


def _list(options: Namespace) -> None:
    from workbench.context.mcp.feature import McpFeature

    feature = open_workbench(options).source.feature(McpFeature)
    servers = feature.servers(options.agent)
    with redirect_stdout(sys.stderr):
        for finding in feature.findings():
            if finding.severity == "error" and options.agent in {None, finding.agent}:
                say(f"{finding.file}: {finding.message}")
    rows = [
        [
            s.agent,
            s.name,
            s.scope,
            s.transport,
            s.target,
            s.reason or (f"needs {', '.join(s.missing)}" if s.missing else "on"),
        ]
        for s in servers
    ]
    print_json(servers) if options.json else print_table(
        ["agent", "name", "scope", "transport", "target", "state"], rows
    )


def _pairs(items: list[str], separator: str) -> dict[str, str]:
    if not all(separator in item for item in items):
        raise WorkbenchError(f"Write it as NAME{separator}VALUE.")
    return {name.strip(): value.lstrip() for name, value in (item.split(separator, 1) for item in items)}


def _add(options: Namespace) -> None:
    target = options.target if options.target[1:] else options.target[0]
    fields = {"env": _pairs(options.env, "="), "headers": _pairs(options.header, ":"), "transport": options.transport}
    given = {key: value for key, value in fields.items() if value}
    carry_out(
        open_workbench(options).add_server(options.agent, options.name, target, scope=options.scope, **given), options
    )


def _remove(options: Namespace) -> None:
    carry_out(open_workbench(options).remove_server(options.agent, options.name, options.scope), options)


def _copy(options: Namespace) -> None:
    workbench = open_workbench(options)
    carry_out(workbench.copy_server(options.name, options.agent, options.to, options.scope, options.new_name), options)


def _switch(options: Namespace, *, on: bool) -> None:
    workbench = open_workbench(options)
    carry_out(
        workbench.switch_server(options.agent, options.name, on=on, here=options.here, tool=options.tool), options
    )
