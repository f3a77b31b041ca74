"""Commands about permissions and safelists."""

from workbench.core.commands import Commands, Invocation, add_command, place, print_json, say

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


def _verdict(call: Invocation, *, agent: str, text: str, tool: str | None) -> None:
    verdict = call.workbench.verdict(agent, text, tool)
    if call.json:
        print_json(verdict)
        return
    say(verdict.verdict)
    for step in verdict.steps:
        rule = f" {step.rule.text} at {place(step.rule.file, step.rule.line)}" if step.rule else ""
        say(f"  {step.verdict:5}  {step.subject}: {step.reason}{rule}")
    for note in verdict.notes:
        say(f"Note: {note}")


def _profiles(call: Invocation) -> None:
    profiles = call.workbench.services.permissions.profiles()
    rows = (
        (f"{row.id} (default)" if row.is_default else row.id, "on" if row.mcp else "off", " ".join(row.on))
        for row in profiles
    )
    call.table(profiles, ("profile", "MCP", "tools on"), rows)


def _safelist(call: Invocation, *, agent: str | None) -> None:
    permissions = call.workbench.services.permissions
    entries = permissions.safelist(agent)
    rows = ((entry.id, entry.project or "every project", entry.rule, entry.inactive or "") for entry in entries)
    call.table(entries, ("id", "project", "rule", "note"), rows)
    if not call.json:
        for finding in permissions.findings():
            if agent in {None, finding.agent}:
                say(f"{place(finding.file, finding.line)}: {finding.message}")


def _revoke(call: Invocation, *, entries: list[str]) -> None:
    call.carry_out(call.workbench.revoke(*entries))
