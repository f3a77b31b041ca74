"""`workbench external-agents`."""

import shlex
from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.external_agents.service import ExternalAgentsService

__all__ = ["register"]


def register(commands: Commands) -> None:
    summary = "list, add, edit, remove and test Zed's external agents"
    actions = add_command(commands, "external-agents", _list, summary).add_subparsers(metavar="ACTION")
    add_command(actions, "list", _list, "list them")
    registry = add_command(actions, "registry", _registry, "fetch and list the ACP registry")
    add = add_command(actions, "add", _add, "add a command, or with none an agent from the registry", writes=True)
    edit = add_command(actions, "edit", _edit, "change its command or variables", writes=True)
    remove = add_command(actions, "remove", _remove, "remove one", writes=True)
    test = add_command(actions, "test", _test, "start one and do the ACP handshake")
    for parser in (add, edit, remove, test):
        parser.add_argument("name")
    for parser in (add, edit):
        parser.add_argument("--command", dest="line", default="", metavar="LINE", help="such as 'gemini --acp'")
        parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="NAME= removes one")
    for parser in (registry, test):
        parser.add_argument("--registry", metavar="URL", help="another registry.json")
    test.add_argument("--timeout", type=float, default=30, metavar="SECONDS")
    test.add_argument("--yes", action="store_true", help="agree to download and run an agent from the registry")


def _feature(options: Namespace) -> "ExternalAgentsService":

    return open_workbench(options).services.external_agents


def _address(options: Namespace) -> str:
    from workbench.external_agents.records import PUBLIC_REGISTRY

    return options.registry or PUBLIC_REGISTRY


def _list(options: Namespace) -> None:
    from msgspec import structs

    agents = _feature(options).agents()
    if options.json:
        print_json([{key: value for key, value in structs.asdict(each).items() if key != "seen"} for each in agents])
    elif agents:
        rows = [
            (a.name, a.kind, shlex.join([a.command, *a.args]) if a.command else "", a.problem or "") for a in agents
        ]
        print_table(("NAME", "KIND", "COMMAND", ""), rows)
    else:
        say("There are no external agents.")


def _registry(options: Namespace) -> None:
    agents = _feature(options).registry(_address(options))
    if options.json:
        print_json(agents)
    else:
        print_table(("ID", "VERSION", "DESCRIPTION"), [(each.id, each.version, each.description) for each in agents])


def _variables(options: Namespace, before: dict[str, str]) -> dict[str, str]:
    if any("=" not in each for each in options.env):
        raise WorkbenchError("Write --env as NAME=VALUE.")
    given = dict(each.split("=", 1) for each in options.env)
    return {name: value for name, value in (before | given).items() if given.get(name) != ""}


def _add(options: Namespace) -> None:
    carry_out(open_workbench(options).add_external_agent(options.name, options.line, _variables(options, {})), options)


def _edit(options: Namespace) -> None:
    env = _variables(options, _feature(options).find(options.name).env)
    carry_out(open_workbench(options).edit_external_agent(options.name, options.line, env), options)


def _remove(options: Namespace) -> None:
    carry_out(open_workbench(options).remove_external_agent(options.name), options)


def _test(options: Namespace) -> int:
    feature, download = _feature(options), None
    if feature.find(options.name).kind == "registry":
        download = feature.download_for(options.name, _address(options))
        if not options.yes:
            raise WorkbenchError(f"This would download and run {shlex.join(download.command)}. Add --yes to go ahead.")
    result = feature.test(options.name, options.timeout, download)
    if options.json:
        print_json(result)
    elif result.ok:
        say(f"{result.message} {result.latency_ms:,} ms. {', '.join(result.capabilities)}".rstrip())
    else:
        say(f"{result.message}\n{result.stderr}".rstrip())
    return int(not result.ok)
