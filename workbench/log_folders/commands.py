"""The command for the folders that logs are read from."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, print_table, say
from workbench.errors import WorkbenchError

__all__ = ["register"]

_WORDS = {"list": 0, "add": 2, "remove": 1, "exclude": 1, "include": 1}
_USE = "workbench folders [add AGENT FOLDER [--account NAME] | remove NAME | exclude NAME | include NAME]"


def register(commands: Commands) -> None:
    folders = add_command(commands, "folders", _folders, "list, add and exclude the folders of logs", writes=True)
    folders.add_argument("action", nargs="?", default="list", choices=[*_WORDS])
    folders.add_argument("words", nargs="*", metavar="NAME", help="AGENT FOLDER for add; else a folder or an account")
    folders.add_argument("--account", metavar="NAME", help="for add (default: from the folder's name)")


def _folders(options: Namespace) -> None:
    action, words = options.action, options.words
    if len(words) != _WORDS[action] or (options.account is not None and action != "add"):
        raise WorkbenchError(f"Use: {_USE}")
    if action == "list":
        _list(options)
    elif action == "add":
        carry_out(open_workbench(options).add_log_folder(words[0], words[1], options.account), options)
    else:
        carry_out(getattr(open_workbench(options), f"{action}_log_folder")(words[0]), options)


def _list(options: Namespace) -> None:

    listing = open_workbench(options).services.log_folders.listing()
    if options.json:
        print_json({"folders": listing.folders, "problems": listing.problems})
        return
    rows = [
        [row.agent, row.account, row.folder, row.origin, "no" if row.excluded else "yes", _count(row.logs)]
        for row in listing.folders
    ]
    if rows:
        print_table(["agent", "account", "folder", "origin", "counted", "logs"], rows, right_from=5)
    else:
        say("No folder of logs was found. Name one with `workbench folders add AGENT FOLDER`.")
    for problem in listing.problems:
        say(f"Note: {problem}.")


def _count(logs: int | None) -> str:
    return "-" if logs is None else f"{logs:,}"
