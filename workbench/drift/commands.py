"""Commands that apply the profile, compare with it, and fill it from an agent."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.shared.wording import plural

__all__ = ["register"]

_SCOPES = ["user", "project"]


def register(commands: Commands) -> None:
    apply = add_command(commands, "apply", _apply, "write the profile's rows into the agents' files", writes=True)
    apply.add_argument("agents", metavar="AGENT", nargs="*", help="default: those on this computer")
    apply.add_argument("--scope", choices=_SCOPES, help="only your rows, or only the project's")
    drift = add_command(commands, "drift", _drift, "list what differs from the profile; exit 1 if any", writes=True)
    drift.add_argument("repositories", metavar="DIR", nargs="*", help="default: this project and those agents know")
    drift.add_argument("--agent", action="append", help="only this agent, present or not; may be repeated")
    drift.add_argument("--all", action="store_true", help="also list what agrees or cannot be expressed")
    drift.add_argument("--fix", action="store_true", help="end the drift, in repositories' files too")
    add_command(commands, "checklist", _checklist, "list the profile's rows that have to be set in the app")
    take = add_command(commands, "import-profile", _import, "take an agent's settings into the profile", writes=True)
    take.add_argument("agent", metavar="AGENT")
    take.add_argument("rows", metavar="ROW", nargs="*", help="without any, list what can be taken")
    take.add_argument("--all", action="store_true", help="take everything listed")
    take.add_argument("--scope", choices=_SCOPES, default="user", help="whose files and profile")


def _apply(options: Namespace) -> None:
    carry_out(open_workbench(options).apply_profile(options.agents, scope=options.scope), options)


def _drift(options: Namespace) -> int:
    from workbench.drift.records import spell

    workbench = open_workbench(options)
    repositories = [each if each.startswith("~") else str(Path(each).absolute()) for each in options.repositories]
    if options.fix:
        carry_out(workbench.fix_drift(repositories, options.agent), options)
    found = workbench.services.drift.compare(repositories, options.agent)
    status = int(any(each.fails for each in found))
    listed = [each for each in found if options.all or each.fails]
    for caveat in dict.fromkeys(f"{each.file}: {each.note}" for each in found if each.state == "waiting"):
        with redirect_stdout(sys.stderr):
            say(f"Note: {caveat}")
    if options.json:
        if not options.fix:
            print_json(listed)
    elif listed:
        header = ["repository", "agent", "setting", "profile", "actual", "state", "from"]
        rows = [
            [
                *(each.repository, each.agent, each.setting, spell(each.wanted), spell(each.actual), each.state),
                f"{each.file or each.scope}  {each.note}",
            ]
            for each in listed
        ]
        print_table(header, rows)
    elif not found:
        say("The profile sets nothing that reaches an agent here.")
    elif unreached := sum(compared.state == "inexpressible" for compared in found):
        say(f"No drift, but {plural(unreached, 'row')} cannot be expressed by an agent. See --all.")
    else:
        say("No drift.")
    return status


def _checklist(options: Namespace) -> None:
    from workbench.drift.records import spell

    found = open_workbench(options).services.drift.checklist()
    rows = [[each.setting, each.label, spell(each.value)] for each in found]
    print_json(found) if options.json else print_table(["setting", "set this in the app", "to"], rows)


def _import(options: Namespace) -> None:
    from workbench.drift.records import spell

    workbench = open_workbench(options)
    if options.rows or options.all:
        carry_out(workbench.import_profile(options.agent, options.rows or None, options.scope), options)
        return
    found = workbench.services.drift.importable(options.agent, options.scope)
    rows = [[each.setting, spell(each.value), spell(each.current), each.keys] for each in found]
    print_json(found) if options.json else print_table(["row", "value", "profile now", "from"], rows)
