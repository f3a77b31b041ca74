"""Commands about skills, commands and subagent definitions."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.skills.service import SkillsService

__all__ = ["register"]

_SKILL = "a name, or the path of its file or folder"
_SHORT_REVISION = 7
_LONGEST_DESCRIPTION = 70


def register(commands: Commands) -> None:
    group = add_command(commands, "skills", _list, "list, switch, install, update and remove skills")
    group.set_defaults(agent=None, calls=False)
    actions = group.add_subparsers(metavar="ACTION")
    listing = add_command(
        actions, "list", _list, "list skills, commands and subagents, with their estimated size in tokens"
    )
    listing.add_argument("--agent", help="default: every agent that is here")
    listing.add_argument("--calls", action="store_true", help="count calls in the logs, and name those never used")
    add_command(actions, "show", _show, "print a skill's file").add_argument("skill", help=_SKILL)
    for word in ("on", "off"):
        switch = add_command(actions, word, _switch, f"switch a skill {word}", writes=True)
        switch.add_argument("skill", help=_SKILL)
        whose = switch.add_mutually_exclusive_group(required=True)
        whose.add_argument("--agent")
        whose.add_argument("--everywhere", action="store_true", help="in your own settings of every agent")
        switch.add_argument("--scope", default="user", choices=["user", "project", "local"])
        switch.set_defaults(on=word == "on")
    search = add_command(actions, "search", _search, "search a marketplace")
    search.add_argument("query", nargs="+")
    search.add_argument("--marketplace", metavar="URL", help="default: skills.sh")
    install = add_command(actions, "install", _install, "list a source's skills, or install those named", writes=True)
    install.add_argument("source", help="a folder, a git URL or owner/repo; add #REF for a branch, tag or commit")
    install.add_argument("names", nargs="*", metavar="NAME")
    install.add_argument("--all", action="store_true", help="install every skill in it")
    install.add_argument("--scope", default="user", choices=["user", "project"])
    add_command(actions, "outdated", _outdated, "say which installed skills have changed at their origin")
    update = add_command(actions, "update", _update, "update these skills, or all", writes=True)
    update.add_argument("skills", nargs="*", metavar="SKILL", help=_SKILL)
    add_command(actions, "remove", _remove, "remove a skill, undoably", writes=True).add_argument("skill", help=_SKILL)


def _feature(options: Namespace) -> "SkillsService":

    return open_workbench(options).services.skills


def _list(options: Namespace) -> None:
    skills = _feature(options).skills(options.agent, calls=options.calls)
    if options.json:
        print_json(skills)
        return
    rows = [
        [
            *(each.agent, each.name, each.kind, each.scope, each.state),
            *(f"{each.description_tokens:,}", f"{each.body_tokens:,}", "" if each.calls is None else f"{each.calls:,}"),
        ]
        for each in skills
        if options.agent or each.state != "not read"
    ]
    header = ["agent", "name", "kind", "scope", "state", "~description", "~body", "calls" if options.calls else ""]
    print_table(header, rows, right_from=header.index("~description"))
    used = {each.file for each in skills if each.calls}
    if unused := sorted({each.name for each in skills if each.calls == 0 and each.file not in used}):
        say(f"Never used: {', '.join(unused)}")


def _show(options: Namespace) -> None:
    text = _feature(options).text(options.skill)
    print_json(text) if options.json else say(text.replace("\r\n", "\n").rstrip("\n"))


def _switch(options: Namespace) -> None:
    workbench = open_workbench(options)
    if options.everywhere and options.scope != "user":
        raise WorkbenchError("--everywhere takes no --scope: not every agent has another.")
    if options.everywhere:
        change = workbench.switch_everywhere("skills", options.skill, on=options.on)
    else:
        change = workbench.switch_skill(options.skill, options.agent, on=options.on, scope=options.scope)
    carry_out(change, options)


def _search(options: Namespace) -> None:
    hits = _feature(options).search(" ".join(options.query), options.marketplace)
    rows = [[each.name, each.source, f"{each.installs:,}"] for each in hits]
    print_json(hits) if options.json else print_table(["name", "source", "installs"], rows, right_from=2)


def _install(options: Namespace) -> int:
    if options.names or options.all:
        change = open_workbench(options).install_skills(options.source, options.names or None, scope=options.scope)
        carry_out(change, options)
        return any(" is not installed: " in note for note in change.notes)
    offer = _feature(options).offer(options.source)
    if options.json:
        print_json(offer)
        return 0
    rows = [
        [each.name, f"{each.body_tokens:,}", each.problem or " ".join(each.description.split())[:_LONGEST_DESCRIPTION]]
        for each in offer.skills
    ]
    print_table(["name", "~tokens", "description"], rows)
    say("Nothing is installed yet. Name the ones that you want, or add --all.")
    return 0


def _outdated(options: Namespace) -> None:
    updates = _feature(options).check_updates()
    rows = [
        [
            e.name,
            e.origin,
            (e.revision or "")[:_SHORT_REVISION],
            e.error or ("changed" if e.available else "up to date"),
        ]
        for e in updates
    ]
    print_json(updates) if options.json else print_table(["name", "origin", "now at", "state"], rows)


def _update(options: Namespace) -> int:
    change = open_workbench(options).update_skills(*options.skills)
    carry_out(change, options)
    failures = [note for note in change.notes if " is not updated: " in note]
    for failure in () if options.dry_run else failures:
        print(f"workbench: {ascii(failure)[1:-1]}", file=sys.stderr)
    return bool(failures)


def _remove(options: Namespace) -> None:
    carry_out(open_workbench(options).remove_skill(options.skill), options)
