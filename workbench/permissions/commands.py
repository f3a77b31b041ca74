"""Commands about permissions and safelists."""

from argparse import Namespace

from workbench.core.commands import (
    Commands,
    add_command,
    carry_out,
    open_workbench,
    place,
    print_json,
    print_table,
    say,
)

__all__ = ["register"]


def register(commands: Commands) -> None:
    verdict = add_command(commands, "verdict", _verdict, "say whether an agent would run a command; nothing is run")
    verdict.add_argument("agent", metavar="AGENT")
    verdict.add_argument("text", nargs="?", default="", metavar="INPUT", help="the command, in quotes")
    verdict.add_argument("--tool", help="another tool than the shell, such as Read or edit_file")

    add_command(commands, "tool-profiles", _profiles, "list the tools that are on in each of Zed's profiles")
    safelist = add_command(commands, "safelist", _safelist, "list what runs unasked, by project")
    safelist.add_argument("agent", nargs="?", metavar="AGENT")
    revoke = add_command(commands, "revoke", _revoke, "take entries off their safelists", writes=True)
    revoke.add_argument("entries", nargs="+", metavar="ID", help="as listed by safelist")


def _verdict(options: Namespace) -> None:
    verdict = open_workbench(options).verdict(options.agent, options.text, options.tool)
    if options.json:
        print_json(verdict)
        return
    say(verdict.verdict)
    for step in verdict.steps:
        rule = f" {step.rule.text} at {place(step.rule.file, step.rule.line)}" if step.rule else ""
        say(f"  {step.verdict:5}  {step.subject}: {step.reason}{rule}")
    for note in verdict.notes:
        say(f"Note: {note}")


def _profiles(options: Namespace) -> None:

    profiles = open_workbench(options).services.permissions.profiles()
    if options.json:
        print_json(profiles)
        return
    rows = [
        (each.id + " (default)" * each.is_default, "on" if each.mcp else "off", " ".join(each.on)) for each in profiles
    ]
    print_table(("profile", "MCP", "tools on"), rows)


def _safelist(options: Namespace) -> None:

    permissions = open_workbench(options).services.permissions
    entries = permissions.safelist(options.agent)
    if options.json:
        print_json(entries)
        return
    rows = [(each.id, each.project or "every project", each.rule, each.inactive or "") for each in entries]
    print_table(("id", "project", "rule", "note"), rows)
    for finding in (each for each in permissions.findings() if options.agent in {None, each.agent}):
        say(f"{place(finding.file, finding.line)}: {finding.message}")


def _revoke(options: Namespace) -> None:
    carry_out(open_workbench(options).revoke(*options.entries), options)
