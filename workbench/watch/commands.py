"""The command for watched files."""

from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, carry_out, open_workbench, print_json, say
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.watch.records import WatchedFile

__all__ = ["register"]


def register(commands: Commands) -> None:
    watch = add_command(commands, "watch", _watch, "keep or undo changes made to files from outside", writes=True)
    watch.add_argument("action", nargs="?", default="list", choices=["list", "add", "remove", "keep", "undo"])
    watch.add_argument("file", metavar="FILE", nargs="?")


def _watch(options: Namespace) -> None:

    action, file = options.action, options.file
    if action != "list" and file is None:
        raise WorkbenchError(f"Name the file: workbench watch {action} FILE")
    workbench = open_workbench(options)
    feature = workbench.services.watch
    if action == "list":
        _list([feature.status(file)] if file else feature.watched(), options)
    elif action == "undo":
        carry_out(workbench.restore(file), options)
    else:
        path = workbench.source.read_file(file).file if action == "add" else feature.status(file).file
        diff = feature.status(file).diff if action == "keep" else ""
        if not options.dry_run:
            {"add": feature.watch, "remove": feature.unwatch, "keep": feature.keep}[action](file)
        note = "" if options.dry_run or action == "remove" else feature.status(file).secrets_note
        if options.json:
            print_json({"written": not options.dry_run, "file": path, "diff": diff} | ({"note": note} if note else {}))
        else:
            done = {"add": "Watching", "remove": "No longer watching", "keep": "Kept"}[action]
            say(f"{diff}{f'Would {action}' if options.dry_run else done} {path}. {note}".rstrip())


def _list(rows: "list[WatchedFile]", options: Namespace) -> None:
    if options.json:
        print_json(rows)
        return
    for row in rows:
        say(
            "\n".join(
                filter(None, [f"{row.state}  {row.file}", row.summary, row.secrets_note, *row.undo_limits, row.diff])
            )
        )
    if not rows:
        say("Nothing is watched yet. A profile will be; add others with `workbench watch add FILE`.")
