"""The commands for Zed's external agents."""

import shlex

from workbench.core.commands import Commands, Invocation, add_command
from workbench.errors import WorkbenchError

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


def _address(registry: str | None) -> str:
    from workbench.external_agents.records import PUBLIC_REGISTRY

    return registry or PUBLIC_REGISTRY


def _list(call: Invocation) -> None:
    from msgspec import structs

    agents = call.workbench.services.external_agents.agents()
    records = [{key: value for key, value in structs.asdict(agent).items() if key != "seen"} for agent in agents]
    rows = (
        (agent.name, agent.kind, shlex.join([agent.command, *agent.args]) if agent.command else "", agent.problem or "")
        for agent in agents
    )
    call.table(records, ("NAME", "KIND", "COMMAND", ""), rows, empty="There are no external agents.")


def _registry(call: Invocation, *, registry: str | None) -> None:
    agents = call.workbench.services.external_agents.registry(_address(registry))
    rows = ((agent.id, agent.version, agent.description) for agent in agents)
    call.table(agents, ("ID", "VERSION", "DESCRIPTION"), rows)


def _variables(assignments: list[str], before: dict[str, str]) -> dict[str, str]:
    if any("=" not in assignment for assignment in assignments):
        raise WorkbenchError("Write --env as NAME=VALUE.")
    given = dict(assignment.split("=", 1) for assignment in assignments)
    return {name: value for name, value in (before | given).items() if given.get(name) != ""}


def _add(call: Invocation, *, name: str, line: str, env: list[str]) -> None:
    call.carry_out(call.workbench.add_external_agent(name, line, _variables(env, {})))


def _edit(call: Invocation, *, name: str, line: str, env: list[str]) -> None:
    before = call.workbench.services.external_agents.find(name).env
    call.carry_out(call.workbench.edit_external_agent(name, line, _variables(env, before)))


def _remove(call: Invocation, *, name: str) -> None:
    call.carry_out(call.workbench.remove_external_agent(name))


def _test(call: Invocation, *, name: str, registry: str | None, timeout: float) -> int:
    service, download = call.workbench.services.external_agents, None
    if service.find(name).kind == "registry":
        download = service.download_for(name, _address(registry))
        if not call.yes:
            raise WorkbenchError(f"This would download and run {shlex.join(download.command)}. Add --yes to go ahead.")
    result = service.test(name, timeout, download)
    detail = f" {result.latency_ms:,} ms. {', '.join(result.capabilities)}" if result.ok else f"\n{result.stderr}"
    call.answer(result, f"{result.message}{detail}".rstrip())
    return int(not result.ok)
