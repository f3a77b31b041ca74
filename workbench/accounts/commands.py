"""The commands for credentials, and for starting an agent with one."""

import os
import sys
from argparse import REMAINDER, Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import (
    Commands,
    add_command,
    answer,
    carry_out,
    home_of,
    open_computer,
    open_workbench,
    print_json,
    print_table,
    say,
)
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.accounts.service import AccountsService

__all__ = ["register"]

_CREDENTIAL = "PROVIDER[/NAME]"


def register(commands: Commands) -> None:
    accounts = add_command(commands, "accounts", _list, "list, set and check provider credentials")
    actions = accounts.add_subparsers(title="actions", metavar="ACTION")
    save = add_command(actions, "set", _set, "add or change a credential; its key is asked for, or read from stdin")
    save.add_argument("--endpoint", metavar="URL", help="the only address that the key is sent to")
    save.add_argument("--field", metavar="NAME=VALUE", action="append", default=[], help="an extra field")
    save.add_argument("--no-key", action="store_true", help="ask for no key, and keep the one that it has")
    use = add_command(actions, "use", _use, "make a credential its provider's one in use")
    remove = add_command(actions, "remove", _remove, "delete a credential and its key")
    remove.add_argument("--yes", action="store_true", help="do not ask first")
    check = add_command(actions, "check", _check, "ask the endpoint whether a credential works")
    for parser in (save, use, remove, check):
        parser.add_argument("credential", metavar=_CREDENTIAL)
    helper = add_command(actions, "helper", _helper, "have an agent ask the workbench for its key", writes=True)
    helper.add_argument("--off", action="store_true", help="stop that")
    key = add_command(actions, "key", _key, "print the key for an agent's helper, if its endpoint is the right one")
    for parser in (helper, key):
        parser.add_argument("agent", metavar="AGENT")
    run = add_command(commands, "run", _run, "start an agent with stored keys in its environment")
    run.add_argument("--agent", help="the agent that COMMAND starts, if its name does not say")
    for parser in (key, run):
        parser.add_argument("--use", metavar=_CREDENTIAL, action="append", default=[], help="only this credential")
    run.add_argument("command", metavar="-- COMMAND", nargs=REMAINDER)


def _feature(options: Namespace) -> "AccountsService":
    from workbench.accounts.service import AccountsService

    return open_computer(options).feature(AccountsService)


def _list(options: Namespace) -> None:
    feature = _feature(options)
    agents = feature.agent_accounts()
    if options.json:
        print_json({"keyring": feature.persistent(), "credentials": feature.connections(), "agents": agents})
        return
    if agents:
        sign_ins = [
            (each.name, "; ".join(map(str, each.sign_ins)) or "none seen", each.sign_in, each.note or "")
            for each in agents
        ]
        print_table(("AGENT", "ITS OWN SIGN-INS", "TO SIGN IN", ""), sign_ins)
        say("")
    if rows := [(each.id, "yes" if each.in_use else "", each.key, each.endpoint) for each in feature.connections()]:
        print_table(("CREDENTIAL", "IN USE", "KEY", "ENDPOINT"), rows)
    else:
        say("No credentials yet. Add one with `workbench accounts set PROVIDER`.")
    if not feature.persistent():
        say("There is no secure keyring here, so keys can be held only in a kernel's memory.")


def _set(options: Namespace) -> None:
    from workbench.accounts.providers import find_provider

    feature, (provider, _, name) = _feature(options), options.credential.partition("/")
    title, key = find_provider(provider).name, None
    if not all("=" in each for each in options.field):
        raise WorkbenchError("Write a field as NAME=VALUE.")
    if not options.no_key:
        if not feature.persistent():
            raise WorkbenchError(
                "There is no secure keyring here, so a key would end with this command. Enter it on the "
                "Accounts page, which holds it in memory, or add --no-key for an endpoint that needs none."
            )
        key = _read_key(title)
    # As in the other actions, a provider alone means its credential in use.
    in_use = (each.name for each in feature.connections() if each.provider == provider and each.in_use)
    fields = dict(each.split("=", 1) for each in options.field)
    saved = feature.save(provider, name or next(in_use, "default"), key=key, endpoint=options.endpoint, fields=fields)
    answer(options, saved, f"Saved {saved.id} for {saved.endpoint}.")


def _read_key(provider: str) -> str:
    from getpass import getpass

    try:
        return getpass(f"{provider} key: ") if sys.stdin.isatty() else sys.stdin.read().removeprefix("\ufeff")
    except (EOFError, UnicodeDecodeError):
        raise WorkbenchError("No key was given as plain text. Nothing was saved.") from None


def _use(options: Namespace) -> None:
    _feature(options).use(options.credential)
    answer(options, {"in_use": options.credential}, f"{options.credential} is in use.")


def _remove(options: Namespace) -> None:
    if not options.yes:
        question = f"This deletes {options.credential} and its key for good."
        if not sys.stdin.isatty():
            raise WorkbenchError(f"{question} Add --yes to go ahead.")
        print(f"{question} Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in {"y", "yes"}:
            raise WorkbenchError("Nothing was removed.")
    _feature(options).remove(options.credential)
    answer(options, {"removed": options.credential}, f"Removed {options.credential}.")


def _check(options: Namespace) -> int:
    check = _feature(options).check(options.credential)
    answer(options, check, f"{check.connection}: {check.result}. {check.detail}")
    return int(check.result != "works")


def _helper(options: Namespace) -> None:
    carry_out(open_workbench(options).key_helper(options.agent, on=not options.off), options)


def _key(options: Namespace) -> None:
    from workbench.accounts.key_delivery import helper_key
    from workbench.agents import find_agent

    if sys.stdout.isatty():
        raise WorkbenchError("This is for an agent to call. A key is never printed to a terminal.")
    print(helper_key(home_of(options), find_agent(options.agent), options.use))


def _run(options: Namespace) -> int:
    import shutil
    import signal
    import subprocess

    from workbench.accounts.key_delivery import agent_of, handovers
    from workbench.agents import find_agent

    command = options.command[options.command[:1] == ["--"] :]
    if not command:
        raise WorkbenchError("Name the command: workbench run -- claude")
    home = home_of(options)
    if home.sealed:
        raise WorkbenchError("`run` works only in your own home, since that is the one the agent reads.")
    if (program := shutil.which(command[0])) is None:
        raise WorkbenchError(f"{command[0]}: no such command.")
    agent, environ = find_agent(options.agent) if options.agent else agent_of(command[0]), dict(os.environ)
    for each in handovers(home, agent, command[1:], options.use):
        environ |= each.companions | {each.variable: each.key}
        print(f"workbench: {each.variable} is {each.connection.id}, for {each.connection.endpoint}", file=sys.stderr)
        for note in each.notes:
            print(f"workbench: {note}", file=sys.stderr)
    program = os.path.abspath(program)  # noqa: PTH100
    os.chdir(home.cwd)
    environ["PWD"] = str(home.cwd)
    if sys.platform == "win32":
        # Windows cannot replace a process, so this one waits and leaves Ctrl+C to the agent.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call([program, *command[1:]], env=environ)  # noqa: S603
    sys.stderr.flush()
    # Python ignores this signal, and the agent would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execve(program, command, environ)  # noqa: S606
