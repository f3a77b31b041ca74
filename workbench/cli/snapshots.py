"""The command that takes a snapshot."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, open_workbench, print_json, say

__all__ = ["register"]


def register(commands: Commands) -> None:
    snapshot = add_command(commands, "snapshot", _snapshot, "write a redacted copy of settings and spend, to share")
    snapshot.add_argument("out", metavar="OUT", help="a file, best ending in .snapshot")
    snapshot.add_argument("--dry-run", action="store_true", help="say what it would hold, and write nothing")
    snapshot.add_argument("--person", help="whose it is (default: your login name)")
    snapshot.add_argument(
        "--aliases",
        nargs="?",
        const=True,
        default=False,
        metavar="PHRASE",
        help="replace names with aliases, which agree among all who use the same phrase",
    )
    for day in ("--since", "--until"):
        snapshot.add_argument(day, metavar="DAY", help="as 2026-12-31; the day itself is included")
    snapshot.add_argument("--tz", metavar="ZONE", help="default: this computer's")


def _snapshot(options: Namespace) -> None:
    filters = {name: getattr(options, name) for name in ("since", "until", "tz")}
    draft = open_workbench(options).snapshot(options.person, aliases=options.aliases, **filters)
    if not options.json:
        say("\n".join(draft.summary()))
    file = None if options.dry_run else str(draft.save(options.out))
    if options.json:
        print_json({"file": file, "manifest": draft.snapshot.manifest})
    elif file:
        say(f"Wrote {file}")
