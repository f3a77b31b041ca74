"""The command for plugins and extensions."""

import json
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.api import Workbench
    from workbench.core.change import Change

__all__ = ["register"]

_USAGE = {
    "list": "[AGENT]",
    "browse": "AGENT SOURCE",
    "install": "AGENT SOURCE [NAME...]",
    "options": "AGENT NAME [KEY=VALUE...]",
    "update": "AGENT NAME [SOURCE]",
    **dict.fromkeys(("on", "off", "create", "remove"), "AGENT NAME"),
}


def register(commands: Commands) -> None:
    plugins = add_command(commands, "plugins", _plugins, "list, install and switch plugins", writes=True)
    plugins.add_argument("action", nargs="?", default="list", choices=_USAGE)
    plugins.add_argument("words", nargs="*", metavar="...", help="; ".join(map(" ".join, _USAGE.items())))
    plugins.add_argument("--scope", help="user or project")
    plugins.add_argument("--kind", choices=["plugin", "extension"], help="what to create, where an agent has both")
    plugins.epilog = "A SOURCE is a folder, a git URL, owner/repo or npm:NAME. KEY= unsets; KEY=- reads standard input."


def _plugins(options: Namespace) -> None:
    action, words, usage = options.action, options.words, _USAGE[options.action]
    needed = len(usage.partition("[")[0].split())
    if len(words) < needed or ("..." not in usage and len(words) > len(usage.split())):
        raise WorkbenchError(f"Use: workbench plugins {action} {usage}")
    workbench = open_workbench(options)
    if action in {"list", "browse"}:
        _list(workbench, options)
    elif action == "options" and len(words) == needed:
        values = workbench.plugin_options(*words)
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
        print_json(values) if options.json else say("\n".join(lines) or "It declares no options.")
    else:
        carry_out(_change(workbench, options), options)


def _list(workbench: "Workbench", options: Namespace) -> None:
    from workbench.plugins.describing import summary

    feature = workbench.services.plugins
    if options.action == "browse":
        offers = feature.offers(*options.words).offers
        header = ["NAME", "KIND", "VERSION", "BRINGS"]
        cells = [[each.name, each.kind, each.version, each.problem or summary(each.brings)] for each in offers]
    else:
        rows = feature.rows(*options.words)
        header = ["AGENT", "NAME", "SCOPE", "STATE", "VERSION", "BRINGS"]
        cells = [[r.agent, r.name, r.scope, r.state, r.version, r.reason or summary(r.brings)] for r in rows]
    if options.json:
        print_json(offers if options.action == "browse" else rows)
    elif cells:
        print_table(header, cells)
    else:
        say("No plugin or extension was found.")


def _change(workbench: "Workbench", options: Namespace) -> "Change":
    agent, name, *rest = options.words
    match options.action:
        case "install":
            return workbench.install_plugins(agent, name, rest, scope=options.scope or "user")
        case "options":
            return workbench.configure_plugin(agent, name, dict(map(_assignment, rest)))
        case "update":
            return workbench.update_plugin(agent, name, source=next(iter(rest), None))
        case "create":
            return workbench.create_plugin(agent, name, scope=options.scope or "user", kind=options.kind)
        case "remove":
            return workbench.remove_plugin(agent, name)
        case _:
            return workbench.switch_plugin(agent, name, on=options.action == "on", scope=options.scope)


def _assignment(word: str) -> tuple[str, str | None]:
    key, equals, value = word.partition("=")
    if not equals:
        raise WorkbenchError("Give each option as KEY=VALUE.")
    return key, (sys.stdin.readline().rstrip("\r\n") if value == "-" else value) or None
