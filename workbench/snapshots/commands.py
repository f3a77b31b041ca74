"""Commands that take a snapshot, and that add up a team's."""

from argparse import Namespace
from typing import TYPE_CHECKING

from workbench.core.commands import Commands, add_command, open_workbench, print_json, print_table, say
from workbench.spend.commands import add_filters, filters_of, print_report

if TYPE_CHECKING:
    from workbench.snapshots.team import Team
    from workbench.snapshots.team_drift import Member, MemberDrift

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

    team = add_command(commands, "team", _team, "show spend or drift across many snapshots")
    team.add_argument("places", nargs="+", metavar="PLACE", help="a snapshot, a folder of them, or an fsspec URL")
    shown = team.add_mutually_exclusive_group()
    shown.add_argument("--by", default="person", help="person, machine or any group of `spend`; join with commas")
    shown.add_argument("--drift", action="store_true", help="list who differs from a project's profile; exit 1 if any")
    team.add_argument("--tz", help="the time zone of the days (default: the snapshots', or UTC if they differ)")
    add_filters(team, *_OWNERS)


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


_OWNERS = ("person", "machine")


def _team(options: Namespace) -> int:
    from workbench.snapshots.opening import open_source
    from workbench.snapshots.team import team_of

    team = team_of(open_source(options.places))
    return _drift(team, options) if options.drift else _spend(team, options)


def _spend(team: "Team", options: Namespace) -> int:
    from workbench.spend.records import Query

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
    from workbench.drift.records import spell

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
