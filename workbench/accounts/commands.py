"""The commands for credentials, and for starting an agent with one."""

import os
import sys
from argparse import REMAINDER

from workbench.core.commands import Commands, Invocation, add_command, confirm, print_table, say
from workbench.errors import WorkbenchError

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


def _list(call: Invocation) -> None:
    accounts = call.workbench.services.accounts
    agents, saved, has_keyring = accounts.agent_accounts(), accounts.connections(), accounts.persistent()
    if agents and not call.json:
        sign_ins = [
            (agent.name, "; ".join(map(str, agent.sign_ins)) or "none seen", agent.sign_in, agent.note or "")
            for agent in agents
        ]
        print_table(("AGENT", "ITS OWN SIGN-INS", "TO SIGN IN", ""), sign_ins)
        say("")
    call.table(
        {"keyring": has_keyring, "credentials": saved, "agents": agents},
        ("CREDENTIAL", "IN USE", "KEY", "ENDPOINT"),
        ((row.id, "yes" if row.in_use else "", row.key, row.endpoint) for row in saved),
        empty="No credentials yet. Add one with `workbench accounts set PROVIDER`.",
    )
    if not has_keyring:
        call.remark("There is no secure keyring here, so keys can be held only in a kernel's memory.")


def _set(call: Invocation, *, endpoint: str | None, field: list[str], no_key: bool, credential: str) -> None:
    from workbench.accounts.providers import find_provider

    service, (provider, _, name) = call.workbench.services.accounts, credential.partition("/")
    title, key = find_provider(provider).name, None
    if not all("=" in item for item in field):
        raise WorkbenchError("Write a field as NAME=VALUE.")
    if not no_key:
        if not service.persistent():
            raise WorkbenchError(
                "There is no secure keyring here, so a key would end with this command. Enter it on the "
                "Accounts page, which holds it in memory, or add --no-key for an endpoint that needs none."
            )
        key = _read_key(title)
    # As in the other actions, a provider alone means its credential in use.
    in_use = (saved.name for saved in service.connections() if saved.provider == provider and saved.in_use)
    fields = dict(item.split("=", 1) for item in field)
    saved = service.save(provider, name or next(in_use, "default"), key=key, endpoint=endpoint, fields=fields)
    call.answer(saved, f"Saved {saved.id} for {saved.endpoint}.")


def _read_key(provider: str) -> str:
    from getpass import getpass

    try:
        return getpass(f"{provider} key: ") if sys.stdin.isatty() else sys.stdin.read().removeprefix("\ufeff")
    except (EOFError, UnicodeDecodeError):
        raise WorkbenchError("No key was given as plain text. Nothing was saved.") from None


def _use(call: Invocation, *, credential: str) -> None:
    call.workbench.services.accounts.use(credential)
    call.answer({"in_use": credential}, f"{credential} is in use.")


def _remove(call: Invocation, *, credential: str) -> None:
    if not call.yes:
        question = f"This deletes {credential} and its key for good."
        if not sys.stdin.isatty():
            raise WorkbenchError(f"{question} Add --yes to go ahead.")
        confirm(question, declined="Nothing was removed.")
    call.workbench.services.accounts.remove(credential)
    call.answer({"removed": credential}, f"Removed {credential}.")


def _check(call: Invocation, *, credential: str) -> int:
    check = call.workbench.services.accounts.check(credential)
    call.answer(check, f"{check.connection}: {check.result}. {check.detail}")
    return int(check.result != "works")


def _helper(call: Invocation, *, off: bool, agent: str) -> None:
    call.carry_out(call.workbench.key_helper(agent, on=not off))


def _key(call: Invocation, *, agent: str, use: list[str]) -> None:
    from workbench.accounts.key_delivery import helper_key
    from workbench.agents import find_agent

    if sys.stdout.isatty():
        raise WorkbenchError("This is for an agent to call. A key is never printed to a terminal.")
    print(helper_key(call.locate_home(), find_agent(agent), use))


def _run(call: Invocation, *, agent: str | None, use: list[str], command: list[str]) -> int:
    import shutil
    import signal
    import subprocess

    from workbench.accounts.key_delivery import agent_of, handovers
    from workbench.agents import find_agent

    command = command[1:] if command[:1] == ["--"] else command
    if not command:
        raise WorkbenchError("Name the command: workbench run -- claude")
    home = call.locate_home()
    if home.sealed:
        raise WorkbenchError("`run` works only in your own home, since that is the one the agent reads.")
    if (program := shutil.which(command[0])) is None:
        raise WorkbenchError(f"{command[0]}: no such command.")
    adapter, environ = find_agent(agent) if agent else agent_of(command[0]), dict(os.environ)
    for handover in handovers(home, adapter, command[1:], use):
        environ |= handover.companions | {handover.variable: handover.key}
        print(
            f"workbench: {handover.variable} is {handover.connection.id}, for {handover.connection.endpoint}",
            file=sys.stderr,
        )
        for note in handover.notes:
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
