"""Commands about keybindings, permissions and safelists."""

from argparse import Namespace

from workbench.core.commands import (
    Commands,
    add_command,
    answer,
    carry_out,
    open_workbench,
    print_json,
    print_table,
    say,
)

__all__ = ["register"]


def register(commands: Commands) -> None:
    keys = add_command(commands, "keybindings", _keybindings, "list the agents' shortcuts, with clashes marked")
    keys.add_argument("agent", nargs="?", metavar="AGENT")
    keys.add_argument("--search", default="", metavar="TEXT", help="words, or keys in any spelling")
    keys.add_argument("--clashes", action="store_true", help="only those that clash")

    verdict = add_command(commands, "verdict", _verdict, "say whether an agent would run a command; nothing is run")
    verdict.add_argument("agent", metavar="AGENT")
    verdict.add_argument("text", nargs="?", default="", metavar="INPUT", help="the command, in quotes")
    verdict.add_argument("--tool", help="another tool than the shell, such as Read or edit_file")

    add_command(commands, "tool-profiles", _profiles, "list the tools that are on in each of Zed's profiles")
    safelist = add_command(commands, "safelist", _safelist, "list what runs unasked, by project")
    safelist.add_argument("agent", nargs="?", metavar="AGENT")
    revoke = add_command(commands, "revoke", _revoke, "take entries off their safelists", writes=True)
    revoke.add_argument("entries", nargs="+", metavar="ID", help="as listed by safelist")

    trial = add_command(commands, "try-model", _try_model, "show when Zed compacts a model, and its temperature")
    trial.add_argument("model", nargs="?", metavar="PROVIDER/MODEL", help="default: Zed's default model")
    trial.add_argument("--threshold", help="80%%, 100000 or -20000 (default: Zed's setting)")


def _place(file: str | None, line: int | None) -> str:
    return f"{file}:{line}" if line else file or ""


def _keybindings(options: Namespace) -> None:
    from msgspec import structs

    from workbench.rules.keybindings.feature import Keybindings

    keymaps = [
        structs.replace(each, shortcuts=each.search(options.search, clashes_only=options.clashes))
        for each in open_workbench(options).source.feature(Keybindings).keymaps(options.agent)
    ]
    if options.json:
        print_json(keymaps)
        return
    for keymap in keymaps:
        say(f"{keymap.name}. {keymap.about}")
        for problem in keymap.problems:
            say(f"{_place(problem.file, problem.line)}: {problem.message}")
        rows = [
            (each.keys, each.action, each.group, each.state, _place(each.file, each.line), "; ".join(each.clashes))
            for each in keymap.shortcuts
        ]
        if rows:
            print_table(("keys", "action", "group", "state", "file", "clash"), rows)
        say("")


def _verdict(options: Namespace) -> None:
    verdict = open_workbench(options).verdict(options.agent, options.text, options.tool)
    if options.json:
        print_json(verdict)
        return
    say(verdict.verdict)
    for step in verdict.steps:
        rule = f" {step.rule.text} at {_place(step.rule.file, step.rule.line)}" if step.rule else ""
        say(f"  {step.verdict:5}  {step.subject}: {step.reason}{rule}")
    for note in verdict.notes:
        say(f"Note: {note}")


def _profiles(options: Namespace) -> None:
    from workbench.rules.permissions.feature import ToolPermissions

    profiles = open_workbench(options).source.feature(ToolPermissions).profiles()
    if options.json:
        print_json(profiles)
        return
    rows = [
        (each.id + " (default)" * each.is_default, "on" if each.mcp else "off", " ".join(each.on)) for each in profiles
    ]
    print_table(("profile", "MCP", "tools on"), rows)


def _safelist(options: Namespace) -> None:
    from workbench.rules.permissions.feature import ToolPermissions

    permissions = open_workbench(options).source.feature(ToolPermissions)
    entries = permissions.safelist(options.agent)
    if options.json:
        print_json(entries)
        return
    rows = [(each.id, each.project or "every project", each.rule, each.inactive or "") for each in entries]
    print_table(("id", "project", "rule", "note"), rows)
    for finding in (each for each in permissions.findings() if options.agent in {None, each.agent}):
        say(f"{_place(finding.file, finding.line)}: {finding.message}")


def _revoke(options: Namespace) -> None:
    carry_out(open_workbench(options).revoke(*options.entries), options)


def _try_model(options: Namespace) -> None:
    trial = open_workbench(options).try_model(options.model, options.threshold)
    answer(options, trial, f"{trial.compaction.text}\n{trial.parameters.text}")
