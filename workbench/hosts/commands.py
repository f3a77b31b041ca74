"""The commands for remote hosts."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, answer, carry_out, open_computer, open_workbench, print_table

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


def _list(options: Namespace) -> None:

    hosts = open_workbench(options).services.hosts.hosts()
    if hosts and not options.json:
        print_table(("Name", "Destination", "Command"), [(each.name, each.destination, each.command) for each in hosts])
    else:
        answer(options, hosts, "No host is saved. Add one with `workbench hosts add NAME DESTINATION`.")


def _add(options: Namespace) -> None:
    host = open_workbench(options).add_host(options.name, options.destination, options.command)
    answer(options, host, f"Added {host.name}.")


def _rename(options: Namespace) -> None:
    host = open_workbench(options).rename_host(options.name, options.new_name)
    answer(options, host, f"Renamed {options.name} to {host.name}.")


def _remove(options: Namespace) -> None:
    open_workbench(options).remove_host(options.name)
    answer(options, {"removed": options.name}, f"Removed {options.name}.")


def _test(options: Namespace) -> int:
    host = open_workbench(options).test_host(options.name)
    answer(options, host, f"{host.name}: {host.state}. {host.detail}")
    return int(host.state != "connected")


def _send(options: Namespace) -> None:
    carry_out(open_workbench(options).send_profile(options.name), options)


def _pull(options: Namespace) -> None:
    pulled = open_workbench(options).pull_usage(options.name)
    lines = [
        f"New requests from {pulled.host}: {pulled.new_requests:,}",
        *(f"Note: {each}" for each in pulled.problems),
    ]
    answer(options, pulled, "\n".join(lines))


def _serve(options: Namespace) -> None:
    from workbench.hosts.server import serve

    serve(open_computer(options))
