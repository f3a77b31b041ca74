"""The commands that write a report and compare two snapshots."""

from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, answer, open_workbench, print_json, print_table, say

if TYPE_CHECKING:
    from workbench.reports.comparing import Differences

__all__ = ["register"]


def register(commands: Commands) -> None:
    report = add_command(commands, "report", _report, "write a report of settings and spend that opens offline")
    report.add_argument("out", metavar="OUT", help="a file ending in .html, or .md for a pull request")
    report.add_argument(
        "--snapshot",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="report on this instead of the computer; several, or a folder, give a team's report",
    )
    compare = add_command(commands, "compare", _compare, "show what changed between two snapshots")
    compare.add_argument("before", metavar="BEFORE")
    compare.add_argument("after", metavar="AFTER", nargs="?", help="default: this computer, now")
    compare.add_argument("--report", metavar="OUT", help="also write it as .html or .md")


def _report(options: Namespace) -> None:
    file = open_workbench(options, options.snapshot).report(options.out)
    answer(options, {"file": str(file)}, f"Wrote {file}")


def _compare(options: Namespace) -> None:
    diff = open_workbench(options, options.after).compare(options.before)
    file = options.report and diff.report(options.report)
    if options.json:
        print_json(diff.found)
        return
    say(repr(diff))
    _print_tables(diff.found)
    if file:
        say(f"\nWrote {file}")


def _print_tables(found: "Differences") -> None:
    from workbench.drift.records import spell
    from workbench.reports.content import visible
    from workbench.reports.wording import money, moved

    def table(header: Sequence[str], rows: list[list[str]], right_from: int | None = None) -> None:
        if rows:
            say("")
            print_table(header, [[*map(visible, row)] for row in rows], right_from=right_from)

    table(
        ["Agent", "Setting", "Change", "Before", "After", "Origin"],
        [[s.agent, s.key, s.change, spell(s.before), spell(s.after), s.origin] for s in found.settings],
    )
    table(
        ["Kind", "Agent", "Name", "Change", "Before", "After"],
        [[i.kind, i.agent, spell(i.name), i.change, i.before, i.after] for i in found.inventory],
    )
    table(
        ["Spend by", "Name", "Requests", "Before", "After", "Change"],
        [
            [
                s.by,
                s.name,
                f"{s.requests_after - s.requests_before:+,}",
                money(s.usd_before),
                money(s.usd_after),
                moved(s.usd_change),
            ]
            for s in found.spend
            if s.has_moved
        ],
        right_from=2,
    )
