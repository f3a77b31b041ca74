"""The command that lists keybindings."""

from argparse import Namespace

from workbench.core.commands import (
    Commands,
    add_command,
    open_workbench,
    place,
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


def _keybindings(options: Namespace) -> None:
    from msgspec import structs

    keymaps = [
        structs.replace(each, shortcuts=each.search(options.search, clashes_only=options.clashes))
        for each in open_workbench(options).services.keybindings.keymaps(options.agent)
    ]
    if options.json:
        print_json(keymaps)
        return
    for keymap in keymaps:
        say(f"{keymap.name}. {keymap.about}")
        for problem in keymap.problems:
            say(f"{place(problem.file, problem.line)}: {problem.message}")
        rows = [
            (each.keys, each.action, each.group, each.state, place(each.file, each.line), "; ".join(each.clashes))
            for each in keymap.shortcuts
        ]
        if rows:
            print_table(("keys", "action", "group", "state", "file", "clash"), rows)
        say("")
