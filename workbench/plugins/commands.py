"""The command for plugins and extensions."""

import json
import sys
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, Invocation, add_command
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


def _plugins(call: Invocation, *, action: str, words: list[str], scope: str | None, kind: str | None) -> None:
    usage = _USAGE[action]
    needed = len(usage.partition("[")[0].split())
    if len(words) < needed or ("..." not in usage and len(words) > len(usage.split())):
        raise WorkbenchError(f"Use: workbench plugins {action} {usage}")
    if action in {"list", "browse"}:
        _list(call, action, words)
    elif action == "options" and len(words) == needed:
        values = call.workbench.plugin_options(*words)
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
        call.answer(values, "\n".join(lines) or "It declares no options.")
    else:
        call.carry_out(_change(call.workbench, action, words, scope, kind))


def _list(call: Invocation, action: str, words: list[str]) -> None:
    from workbench.plugins.describing import summary

    service, empty = call.workbench.services.plugins, "No plugin or extension was found."
    if action == "browse":
        offers = service.offers(*words).offers
        rows = ([offer.name, offer.kind, offer.version, offer.problem or summary(offer.brings)] for offer in offers)
        call.table(offers, ["NAME", "KIND", "VERSION", "BRINGS"], rows, empty=empty)
    else:
        plugins = service.rows(*words)
        rows = (
            [
                plugin.agent,
                plugin.name,
                plugin.scope,
                plugin.state,
                plugin.version,
                plugin.reason or summary(plugin.brings),
            ]
            for plugin in plugins
        )
        call.table(plugins, ["AGENT", "NAME", "SCOPE", "STATE", "VERSION", "BRINGS"], rows, empty=empty)


def _change(workbench: "Workbench", action: str, words: list[str], scope: str | None, kind: str | None) -> "Change":
    agent, name, *rest = words
    match action:
        case "install":
            return workbench.install_plugins(agent, name, rest, scope=scope or "user")
        case "options":
            return workbench.configure_plugin(agent, name, dict(map(_assignment, rest)))
        case "update":
            return workbench.update_plugin(agent, name, source=next(iter(rest), None))
        case "create":
            return workbench.create_plugin(agent, name, scope=scope or "user", kind=kind)
        case "remove":
            return workbench.remove_plugin(agent, name)
        case _:
            return workbench.switch_plugin(agent, name, on=action == "on", scope=scope)


def _assignment(word: str) -> tuple[str, str | None]:
    key, equals, value = word.partition("=")
    if not equals:
        raise WorkbenchError("Give each option as KEY=VALUE.")
    return key, (sys.stdin.readline().rstrip("\r\n") if value == "-" else value) or None
