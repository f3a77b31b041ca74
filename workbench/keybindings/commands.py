"""The command that lists keybindings."""

from workbench.core.commands import Commands, Invocation, add_command, place, print_json, print_table, say

__all__ = ["register"]


def register(commands: Commands) -> None:
    keys = add_command(commands, "keybindings", _keybindings, "list the agents' shortcuts, with clashes marked")
    keys.add_argument("agent", nargs="?", metavar="AGENT")
    keys.add_argument("--search", default="", metavar="TEXT", help="words, or keys in any spelling")
    keys.add_argument("--clashes", action="store_true", help="only those that clash")


def _keybindings(call: Invocation, *, agent: str | None, search: str, clashes: bool) -> None:
    from msgspec import structs

    keymaps = [
        structs.replace(keymap, shortcuts=keymap.search(search, clashes_only=clashes))
        for keymap in call.workbench.services.keybindings.keymaps(agent)
    ]
    if call.json:
        print_json(keymaps)
        return
    for keymap in keymaps:
        say(f"{keymap.name}. {keymap.about}")
        for problem in keymap.problems:
            say(f"{place(problem.file, problem.line)}: {problem.message}")
        rows = [
            (row.keys, row.action, row.group, row.state, place(row.file, row.line), "; ".join(row.clashes))
            for row in keymap.shortcuts
        ]
        if rows:
            print_table(("keys", "action", "group", "state", "file", "clash"), rows)
        say("")
