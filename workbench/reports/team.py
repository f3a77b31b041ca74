"""The report of a team's snapshots."""

from collections import defaultdict
from datetime import UTC

from workbench.reports import wording
from workbench.reports.content import Badge, Cell, Document, Points, Section, Table, Tile, Tiles
from workbench.reports.settings_sections import TONES
from workbench.reports.spend_sections import GROUP_TITLES, PRICING, SpendSummary
from workbench.reports.wording import value
from workbench.shared.wording import plural
from workbench.snapshots.team import Team
from workbench.snapshots.team_drift import Member

__all__ = ["team_report"]

_BASELINE = (
    "The baseline is what each repository's own profile sets; where checkouts disagree, what most machines have. "
    "Drift is from each machine's newest snapshot, and spend from all of them."
)


def team_report(team: Team) -> Document:
    members = team.members()
    names = {agent: notes.name for each in team.snapshots for agent, notes in each.prices.notes.agents.items()}
    names |= wording.agent_names(team.snapshots[0])
    newest = max(each.as_of for each in members).astimezone(UTC)
    spend = SpendSummary(team.spending, names, newest)
    drifting, unchecked = sum(each.drifting > 0 for each in members), sum(not _is_checked(each) for each in members)
    tiles = [
        *spend.tiles(),
        Tile(
            "Machines that drift",
            f"{drifting:,} of {len(members):,}",
            f"{unchecked:,} with no baseline to compare" if unchecked else "",
            "warning" if drifting else "",
        ),
    ]
    rows = [
        [each.person, each.machine, f"{each.as_of.astimezone(UTC):%Y-%m-%d %H:%M}", each.workbench, _state(each)]
        for each in members
    ]
    method = [_BASELINE, f"Days are those of {team.spending.time_zone}.", wording.REDACTION, PRICING, *spend.notes]
    sections = [
        Section("Summary", [Tiles(tiles), *[wording.DEMO] * team.context().demo]),
        Section("Members", [Table(["Person", "Machine", "As of (UTC)", "Workbench", "Baseline"], rows)]),
        _drift(team, names, is_checked=unchecked < len(members)),
        Section("Spend", spend.blocks(GROUP_TITLES)),
        Section("Method", [Points([*method, wording.REPEATABLE])]),
    ]
    people = plural(len({each.person for each in members}), "person", "people")
    subtitle = f"{people} in {plural(len(team.snapshots), 'snapshot')}, the newest of {newest:%Y-%m-%d %H:%M} (UTC)"
    return Document("Team spend and drift", subtitle, sections)


def _is_checked(member: Member) -> bool:
    return bool(member.compared or member.drifting)


def _state(member: Member) -> Cell:
    if member.drifting:
        return Badge(plural(member.drifting, "difference"), "warning")
    return Badge("agrees", "success") if _is_checked(member) else Badge("not compared")


def _drift(team: Team, names: dict[str, str], *, is_checked: bool) -> Section:
    places: dict[tuple[Cell, ...], list[str]] = defaultdict(list)
    for each in team.drift():
        who, badge = f"{each.person} on {each.machine}", Badge(each.state, TONES.get(each.state, ""))
        actual = value(each.actual) if each.state == "drift" else each.note
        places[who, badge, names.get(each.agent, each.agent), each.label, value(each.wanted), actual].append(
            each.repository
        )
    rows = [[*row, ", ".join(sorted(where))] for row, where in places.items()]
    empty = "Nobody drifts." if is_checked else "No repository has a profile of its own, so there is no baseline."
    return Section(
        "Who drifts", [Table(["Who", "State", "Agent", "Setting", "Baseline", "Actual", "Repositories"], rows, empty)]
    )
