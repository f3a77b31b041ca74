"""Commands that read and change settings."""

import json
import sys
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from workbench.core.commands import (
    Commands,
    add_command,
    carry_out,
    confirm,
    open_workbench,
    print_json,
    print_table,
    say,
)
from workbench.errors import WorkbenchError
from workbench.shared.wording import plural

if TYPE_CHECKING:
    from workbench.core.records import Finding, HistoryEntry, Origin, Setting

__all__ = ["register"]

_VALUE_WIDTH = 60


def register(commands: Commands) -> None:
    get = add_command(commands, "get", _get, "show the settings in effect, and where each comes from")
    get.add_argument("agent", metavar="AGENT")
    get.add_argument("key", metavar="KEY", nargs="?", help="dotted; double-quote a part that holds a dot")
    get.add_argument("--all", action="store_true", help="also list keys that no file sets, as --json always does")
    for name, run, summary in (("set", _set, "change a setting"), ("unset", _unset, "remove a setting")):
        command = add_command(commands, name, run, summary, writes=True)
        command.add_argument("agent", metavar="AGENT")
        command.add_argument("key", metavar="KEY")
        if run is _set:
            command.add_argument(
                "value", metavar="VALUE", help="read as the setting's type; JSON for lists and objects"
            )
        command.add_argument("--scope", default="user", help="user (the default), project or local")
    undo = add_command(commands, "undo", _undo, "take back the latest change", writes=True)
    undo.add_argument("entry", metavar="ID", nargs="?", help="another change, by its id in `workbench history`")
    add_command(commands, "history", _history, "list the changes made through the workbench")
    forget = add_command(commands, "forget", _forget, "delete the replaced secrets that are kept for undo", writes=True)
    forget.add_argument("entry", metavar="ID", nargs="?", help="only those of this change in `workbench history`")
    add_command(commands, "doctor", _doctor, "list what needs a look")
    fix = add_command(commands, "fix", _fix, "repair a finding", writes=True)
    fix.add_argument("finding", metavar="ID", help="as `workbench doctor` gives it")
    add_command(commands, "agents", _agents, "list the agents, and where each is installed")
    schemas = add_command(commands, "schemas", _schemas, "download vendors' schemas, for newer keys and help text")
    schemas.add_argument("action", choices=["update"])
    schemas.add_argument("agents", metavar="AGENT", nargs="*")


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _place(origin: "Origin | Setting | Finding") -> str:
    return ":".join(str(part) for part in (origin.file, origin.line) if part)


def _get(options: Namespace) -> None:
    from workbench.core import tables

    source = open_workbench(options).source
    if options.key is None:
        settings = source.settings(options.agent)
        print_json(tables.setting_records(settings)) if options.json else _list(settings, every=options.all)
        return
    setting = source.setting(options.agent, options.key)
    if options.json:
        print_json(tables.setting_record(setting))
        return
    say(f"{setting.key} = {_text(setting.value)}\n  {setting.scope}  {_place(setting)}".rstrip())
    for verb, origins in (("adds to", setting.merged), ("beats", setting.overridden), ("ignored:", setting.ignored)):
        for origin in origins:
            say(f"  {verb} {_text(origin.value)}  {origin.scope}  {_place(origin)}  {origin.reason or ''}".rstrip())


def _list(settings: "list[Setting]", *, every: bool) -> None:
    rows = []
    for setting in (each for row in settings for each in row.entries or [row]):
        value = _text(setting.value)
        shown = value if len(value) <= _VALUE_WIDTH else value[: _VALUE_WIDTH - 3] + "..."
        place = _place(setting) or "".join(f"ignored in {_place(origin)}" for origin in setting.ignored[:1])
        if every or place:
            rows.append([setting.key, shown, setting.scope, place])
    if rows:
        print_table(["key", "value", "scope", "from"], rows)
    else:
        say("No file sets anything; --all lists defaults.")


def _set(options: Namespace) -> None:
    workbench = open_workbench(options)
    value = workbench.source.read_value(options.agent, options.key, options.value)
    carry_out(workbench.set(options.agent, options.key, value, options.scope), options)


def _unset(options: Namespace) -> None:
    carry_out(open_workbench(options).unset(options.agent, options.key, options.scope), options)


def _undo(options: Namespace) -> None:
    carry_out(open_workbench(options).undo_change(options.entry), options)


def _fix(options: Namespace) -> None:
    carry_out(open_workbench(options).fix(options.finding), options)


def _history(options: Namespace) -> None:
    _print_history(open_workbench(options).source.history(sys.maxsize), options)


def _print_history(entries: "list[HistoryEntry]", options: Namespace) -> None:
    rows = [
        [entry.id, f"{entry.time.astimezone():%Y-%m-%d %H:%M}", entry.state, entry.title, entry.undo_note]
        for entry in entries
    ]
    print_json(entries) if options.json else print_table(["id", "time", "state", "change", ""], rows)


def _forget(options: Namespace) -> None:
    source = open_workbench(options).source
    entries = [row for row in source.history(sys.maxsize) if row.holds_secrets and options.entry in {None, row.id}]
    if not options.dry_run:
        if entries and not options.yes:
            confirm(f"What {plural(len(entries), 'change')} replaced will be deleted, and undo cannot bring it back.")
        entries = source.forget_replaced(options.entry)
    _print_history(entries, options) if entries or options.json else say("No secrets are kept for undo.")


def _doctor(options: Namespace) -> None:
    findings = open_workbench(options).source.findings()
    if options.json:
        print_json(findings)
        return
    for finding in findings:
        fix = f"\n    {finding.fix}: workbench fix {finding.id}" if finding.fix else ""
        say(f"{finding.severity}  {finding.agent or 'workbench'}  {_place(finding)}\n    {finding.message}{fix}")
    if not findings:
        say("Nothing needs a look.")


def _agents(options: Namespace) -> None:
    agents = open_workbench(options).source.agents()
    rows = [[a.id, a.version or "", a.location or f"not found{f'; {a.install}' if a.install else ''}"] for a in agents]
    print_json(agents) if options.json else print_table(["agent", "version", "program"], rows)


def _schemas(options: Namespace) -> None:
    source = open_workbench(options).source
    added, failures = {}, []
    for agent in options.agents or [each.id for each in source.agents()]:
        try:
            added[agent] = source.update_schema(agent)
        except WorkbenchError as error:
            failures.append(str(error))
    if options.json:
        print_json(added)
    for agent, keys in () if options.json else added.items():
        say(f"{agent}: " + ("publishes no schema" if keys is None else f"{len(keys)} keys beyond the built-in list"))
    if failures:
        raise WorkbenchError("\n".join(failures))
