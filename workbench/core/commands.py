"""Options and output that all commands share."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.api import Workbench
    from workbench.core.change import Change
    from workbench.core.computer import Computer
    from workbench.home import Home

__all__ = [
    "Commands",
    "add_command",
    "answer",
    "carry_out",
    "confirm",
    "home_of",
    "open_computer",
    "open_workbench",
    "place",
    "print_json",
    "print_table",
    "say",
    "shared_options",
]

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"  # noqa: SLF001

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@cache
def shared_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    parser.add_argument("--home", metavar="DIR", help="work on this home folder instead of yours, sealed off")
    parser.add_argument("--project", metavar="DIR", help="the project (default: the working folder)")
    parser.add_argument("--demo", action="store_true", help="work on a throwaway home with invented data")
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[argparse.Namespace], int | None],
    summary: str,
    *,
    writes: bool = False,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, parents=[shared_options()])
    parser.set_defaults(run=run)
    if writes:
        parser.add_argument("--dry-run", action="store_true", help="print the diff and write nothing")
        parser.add_argument("--yes", action="store_true", help="agree to what would otherwise be asked")
    return parser


class Opener(Protocol):
    """What the entry point gives each command as `options.opener`, so that no feature imports `Workbench`."""

    def home(self, options: argparse.Namespace) -> "Home": ...
    def workbench_class(self) -> "type[Workbench]": ...


def home_of(options: argparse.Namespace) -> "Home":
    """Locate the home that the options name, for a command that has to start without the whole `Workbench`."""
    opener: Opener = options.opener
    return opener.home(options)


def open_workbench(options: argparse.Namespace, snapshots: str | list[str] | None = None) -> "Workbench":
    """Open the snapshots, if there are any, or else the home that the options name."""
    opener: Opener = options.opener
    kind = opener.workbench_class()
    if snapshots:
        return kind.open(snapshots)
    return kind.demo() if options.demo else kind(options.home, options.project)


def open_computer(options: argparse.Namespace) -> "Computer":
    return cast("Computer", open_workbench(options).source)


def say(text: str) -> None:
    """Print text that may come from someone else's file, so that it cannot drive the terminal."""
    shown = _CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text)
    print(shown.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def place(file: str | None, line: int | None) -> str:
    """Spell a file and line as editors take them."""
    return f"{file}:{line}" if line else file or ""


def print_json(value: Any) -> None:
    from msgspec import to_builtins

    print(json.dumps(to_builtins(value), indent=2))


def answer(options: argparse.Namespace, value: object, line: str) -> None:
    """Print `value` if JSON was asked for, or else `line`."""
    print_json(value) if options.json else say(line)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, right_from: int | None = None) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        cells = (
            cell.rjust(width) if right_from is not None and index >= right_from else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        say("  ".join(cells).rstrip())


def carry_out(change: "Change", options: argparse.Namespace) -> None:
    """Apply a change, or only show it; ask first if it is risky."""
    writes = bool(change) and not options.dry_run
    if writes and change.plan.risks and not options.yes:
        confirm(" ".join(change.plan.risks))
    notes = change.notes if options.dry_run else [*change.plan.risks, *change.apply().notes]
    if options.json:
        files = [each.file for each in change.plan.files]
        print_json({"written": writes, "files": files, "diff": change.diff, "notes": notes})
    else:
        say("\n".join([change.diff.rstrip("\n") or "Nothing to change.", *(f"Note: {note}" for note in notes)]))


def confirm(question: str) -> None:
    """Raise unless the person at the terminal agrees."""
    if not sys.stdin.isatty():
        raise WorkbenchError(f"{question} Nothing was written; add --yes to go ahead.")
    print(f"{question} Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in {"y", "yes"}:
        raise WorkbenchError("Nothing was written.")
