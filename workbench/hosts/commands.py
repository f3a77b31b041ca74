"""The commands for remote hosts."""

from typing import cast

from workbench.core.commands import Commands, Invocation, add_command

__all__ = ["register"]


def register(commands: Commands) -> None:
    actions = add_command(commands, "hosts", _list, "list, add, test and use other computers").add_subparsers()
    add_command(actions, "list", _list, "list the saved hosts")
    parsers = [
        add := add_command(actions, "add", _add, "save a host"),
        rename := add_command(actions, "rename", _rename, "give a host another name"),
        add_command(actions, "test", _test, "connect to a host"),
        add_command(actions, "remove", _remove, "forget a host; nothing on it changes"),
        add_command(actions, "send", _send, "send your profile to a host", writes=True),
        add_command(actions, "pull", _pull, "add a host's usage to your spend"),
    ]
    for parser in parsers:
        parser.add_argument("name", metavar="NAME")
    add.add_argument("destination", metavar="DESTINATION", help="a name from your ssh configuration, or user@host")
    add.add_argument("--command", default="workbench", help="what starts the workbench there")
    rename.add_argument("new_name", metavar="NEW")
    add_command(commands, "serve", _serve, "answer another computer's workbench, which runs this through ssh")


def _list(call: Invocation) -> None:
    hosts = call.workbench.services.hosts.hosts()
    rows = ((host.name, host.destination, host.command) for host in hosts)
    empty = "No host is saved. Add one with `workbench hosts add NAME DESTINATION`."
    call.table(hosts, ("Name", "Destination", "Command"), rows, empty=empty)


def _add(call: Invocation, *, name: str, destination: str, command: str) -> None:
    host = call.workbench.add_host(name, destination, command)
    call.answer(host, f"Added {host.name}.")


def _rename(call: Invocation, *, name: str, new_name: str) -> None:
    host = call.workbench.rename_host(name, new_name)
    call.answer(host, f"Renamed {name} to {host.name}.")


def _remove(call: Invocation, *, name: str) -> None:
    call.workbench.remove_host(name)
    call.answer({"removed": name}, f"Removed {name}.")


def _test(call: Invocation, *, name: str) -> int:
    host = call.workbench.test_host(name)
    call.answer(host, f"{host.name}: {host.state}. {host.detail}")
    return int(host.state != "connected")


def _send(call: Invocation, *, name: str) -> None:
    call.carry_out(call.workbench.send_profile(name))


def _pull(call: Invocation, *, name: str) -> None:
    pulled = call.workbench.pull_usage(name)
    lines = [
        f"New requests from {pulled.host}: {pulled.new_requests:,}",
        *(f"Note: {problem}" for problem in pulled.problems),
    ]
    call.answer(pulled, "\n".join(lines))


def _serve(call: Invocation) -> None:
    from workbench.core.computer import Computer
    from workbench.hosts.server import serve

    serve(cast(Computer, call.workbench.source))
