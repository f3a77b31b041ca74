"""The command for watched files."""

from typing import TYPE_CHECKING

from workbench.core.commands import Commands, Invocation, add_command
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.watch.records import WatchedFile

__all__ = ["register"]


def register(commands: Commands) -> None:
    watch = add_command(commands, "watch", _watch, "keep or undo changes made to files from outside", writes=True)
    watch.add_argument("action", nargs="?", default="list", choices=["list", "add", "remove", "keep", "undo"])
    watch.add_argument("file", metavar="FILE", nargs="?")


def _watch(call: Invocation, *, action: str, file: str | None) -> None:
    service = call.workbench.services.watch
    if action == "list":
        _list(call, [service.status(file)] if file else service.watched())
    elif file is None:
        raise WorkbenchError(f"Name the file: workbench watch {action} FILE")
    elif action == "undo":
        call.carry_out(call.workbench.restore(file))
    else:
        path = call.workbench.source.read_file(file).file if action == "add" else service.status(file).file
        diff = service.status(file).diff if action == "keep" else ""
        if not call.dry_run:
            {"add": service.watch, "remove": service.unwatch, "keep": service.keep}[action](file)
        note = "" if call.dry_run or action == "remove" else service.status(file).secrets_note
        done = {"add": "Watching", "remove": "No longer watching", "keep": "Kept"}[action]
        call.answer(
            {"written": not call.dry_run, "file": path, "diff": diff} | ({"note": note} if note else {}),
            f"{diff}{f'Would {action}' if call.dry_run else done} {path}. {note}".rstrip(),
        )


def _list(call: Invocation, files: "list[WatchedFile]") -> None:
    parts = (
        [f"{file.state}  {file.file}", file.summary, file.secrets_note, *file.undo_limits, file.diff] for file in files
    )
    text = "\n".join(line for lines in parts for line in lines if line)
    call.answer(files, text or "Nothing is watched yet. A profile will be; add others with `workbench watch add FILE`.")
