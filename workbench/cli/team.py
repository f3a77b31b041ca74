"""The command about a team's snapshots."""

from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.cli.spend import add_filters, filters_of, print_report
from workbench.core.commands import Commands, add_command, print_json, print_table, say

if TYPE_CHECKING:
    from workbench.snapshots.team import Team
    from workbench.snapshots.team_drift import Member, MemberDrift

__all__ = ["register"]

_OWNERS = ("person", "machine")


def register(commands: Commands) -> None:
    team = add_command(commands, "team", _team, "show spend or drift across many snapshots")
    team.add_argument("places", nargs="+", metavar="PLACE", help="a snapshot, a folder of them, or an fsspec URL")
    shown = team.add_mutually_exclusive_group()
    shown.add_argument("--by", default="person", help="person, machine or any group of `spend`; join with commas")
    shown.add_argument("--drift", action="store_true", help="list who differs from a project's profile; exit 1 if any")
    team.add_argument("--tz", help="the time zone of the days (default: the snapshots', or UTC if they differ)")
    add_filters(team, *_OWNERS)


def _team(options: Namespace) -> int:
    from workbench.snapshots.opening import open_source
    from workbench.snapshots.team import team_of

    team = team_of(open_source(options.places))
    return _drift(team, options) if options.drift else _spend(team, options)


def _spend(team: "Team", options: Namespace) -> int:
    from workbench.spend.models import Query

    by = [group.strip() for group in options.by.split(",")]
    query = Query.of(**filters_of(options, *_OWNERS))
    print_report(team.spending.report(query, by), by, options)
    return 0


def _chosen(team: "Team", options: Namespace) -> "tuple[list[MemberDrift], list[Member]]":
    from workbench.errors import WorkbenchError
    from workbench.shared.names import known_name

    if any((options.since, options.until, options.tz, options.model, options.branch, options.session)):
        raise WorkbenchError("Drift can be filtered only by --person, --machine, --agent and --repository.")
    members, compared = team.members(), team.drift(everything=True)
    chosen = {name: names for name in (*_OWNERS, "agent", "repository") if (names := getattr(options, name))}
    for name, names in chosen.items():
        known = [getattr(row, name) for row in (members if name in _OWNERS else compared)]
        for given in names:
            known_name(given, known, name)

    def is_chosen(row: object) -> bool:
        return all(getattr(row, name) in names for name, names in chosen.items() if hasattr(row, name))

    found, members = [*filter(is_chosen, team.drift())], [*filter(is_chosen, members)]
    if not members:
        raise WorkbenchError("No snapshot is from that person and machine.")
    return found, members


def _drift(team: "Team", options: Namespace) -> int:
    from workbench.profile.drift.models import spell

    found, members = _chosen(team, options)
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
