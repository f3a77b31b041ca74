"""The command about a team's snapshots."""

from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.cli.common import Commands, add_command, print_json, print_table, say
from workbench.cli.spend import print_report

if TYPE_CHECKING:
    from workbench.snapshots.team import Team

__all__ = ["register"]

_FILTERS = ("person", "machine", "agent", "model")


def register(commands: Commands) -> None:
    team = add_command(commands, "team", _team, "show spend or drift across many snapshots")
    team.add_argument("places", nargs="+", metavar="PLACE", help="a snapshot, a folder of them, or an fsspec URL")
    shown = team.add_mutually_exclusive_group()
    shown.add_argument("--by", default="person", help="person, machine or any group of `spend`; join with commas")
    shown.add_argument("--drift", action="store_true", help="list who differs from a project's profile; exit 1 if any")
    team.add_argument("--since", metavar="DAY", help="the first day, as 2026-12-01")
    team.add_argument("--until", metavar="DAY", help="the last day")
    team.add_argument("--tz", help="the time zone of the days (default: the snapshots', or UTC if they differ)")
    for name in _FILTERS:
        team.add_argument(f"--{name}", help=f"only this {name}")


def _team(options: Namespace) -> int:
    from workbench.snapshots.opening import open_source
    from workbench.snapshots.team import team_of

    team = team_of(open_source(options.places))
    return _drift(team, options) if options.drift else _spend(team, options)


def _spend(team: "Team", options: Namespace) -> int:
    from workbench.spend.models import Query

    by = [group.strip() for group in options.by.split(",")]
    query = Query.of(**{name: getattr(options, name) for name in ("since", "until", "tz", *_FILTERS)})
    print_report(team.spending.report(query, by), by, options)
    return 0


def _drift(team: "Team", options: Namespace) -> int:
    from workbench.errors import WorkbenchError
    from workbench.profile.drift.models import spell

    if any((options.since, options.until, options.tz, options.model)):
        raise WorkbenchError("Drift can be filtered only by --person, --machine and --agent.")

    def is_chosen(each: object) -> bool:
        return all(getattr(options, name) in {None, getattr(each, name, getattr(options, name))} for name in _FILTERS)

    found, members = [*filter(is_chosen, team.drift())], [*filter(is_chosen, team.members())]
    if not members:
        raise WorkbenchError("No snapshot is from that person and machine.")
    if options.json:
        print_json(found)
    elif found:
        rows = [
            [each.person, each.machine, each.repository, each.agent]
            + ([each.setting, spell(each.wanted), spell(each.actual)] if each.setting else [each.note, "", ""])
            for each in found
        ]
        print_table(["person", "machine", "repository", "agent", "setting", "baseline", "in effect"], rows)
    elif any(each.compared for each in members):
        say("Nobody drifts from the baseline.")
    for each in members:
        if not (each.compared or options.json):
            say(f"Not checked: {each.person} on {each.machine} has no repository with a profile that applies.")
    return int(any(each.fails for each in found))
