"""The report of what differs between two snapshots."""

from workbench.reports import wording
from workbench.reports.comparing import UNKNOWN, Differences
from workbench.reports.content import (
    Badge,
    Block,
    Cell,
    Code,
    Document,
    Heading,
    Points,
    Section,
    Table,
    Tile,
    Tiles,
    Tone,
)
from workbench.reports.spend_sections import GROUP_TITLES
from workbench.reports.wording import value
from workbench.shared.wording import money
from workbench.snapshots.archive import Snapshot
from workbench.snapshots.frozen import Frozen
from workbench.spend.records import Query

__all__ = ["changes_report"]

_TONES: dict[str, Tone] = {"changed": "warning"}
_CAUSES = {
    "new_requests": "Requests only in the snapshot after",
    "dropped_requests": "Requests only in the snapshot before",
    "repriced": "Requests in both, priced or counted differently",
}
_LIMITS = "Skills are compared by state and size, instructions by hash, and servers without their secrets."


def changes_report(before: Snapshot, after: Snapshot, found: Differences) -> Document:
    names, total = wording.agent_names(before) | wording.agent_names(after), found.spend[0]
    reports = [Frozen(snapshot).spending.report(Query(), []) for snapshot in (before, after)]
    costs = [wording.cost(report.totals["cost_usd"], at_least=report.totals["at_least"]) for report in reports]
    tiles = [
        _tile("Settings changed", [row.change for row in found.settings]),
        _tile("Inventory changes", [row.change for row in found.inventory]),
        Tile("Spend", money(total.usd_change, signed=True), " to ".join(costs)),
    ]
    settings: list[list[Cell]] = [
        [
            names.get(row.agent, row.agent),
            Code(row.key),
            _badge(row.change),
            value(row.before),
            value(row.after),
            row.origin,
        ]
        for row in found.settings
    ]
    inventory: list[list[Cell]] = [
        [row.kind, names.get(row.agent, row.agent), row.name, _badge(row.change), row.before, row.after]
        for row in found.inventory
    ]
    spend_notes = dict.fromkeys(note for report in reports for note in report.notes)
    demo = [wording.DEMO] if before.manifest.demo or after.manifest.demo else []
    sections = [
        Section("Summary", [Tiles(tiles), *found.notes, *demo]),
        Section(
            "Settings",
            [Table(["Agent", "Setting", "Change", "Before", "After", "Origin"], settings, "No setting changed.")],
        ),
        Section(
            "Inventory", [Table(["Kind", "Agent", "Name", "Change", "Before", "After"], inventory, "Nothing changed.")]
        ),
        Section("Spend", _spend(found, names)),
        Section("Method", [Points([wording.REDACTION, _LIMITS, *spend_notes, wording.REPEATABLE])]),
    ]
    old, new = (f"{snapshot.manifest.owner}, {wording.as_of(snapshot)}" for snapshot in (before, after))
    return Document("What changed", f"Before: {old}. After: {new}.", sections)


def _badge(change: str) -> Badge:
    return Badge(change, _TONES.get(change, ""))


def _tile(label: str, changes: list[str]) -> Tile:
    unknown = changes.count(UNKNOWN)
    return Tile(label, f"{len(changes) - unknown:,}", f"{unknown:,} more {UNKNOWN}" if unknown else "")


def _spend(found: Differences, names: dict[str, str]) -> list[Block]:
    causes = [[_CAUSES[name], money(usd, signed=True)] for name, usd in found.causes.items()]
    blocks: list[Block] = [Table(["Cause", "Change"], causes, figures_from=1)]
    for group, title in GROUP_TITLES.items():
        rows = [
            [
                (names.get(row.name, row.name) if group == "agent" else row.name) or "unknown",
                f"{row.requests_after - row.requests_before:+,}",
                money(row.usd_before),
                money(row.usd_after),
                money(row.usd_change, signed=True),
            ]
            for row in found.spend
            if row.by == group and row.has_moved
        ]
        if rows:
            header = [title, "Requests", "Before", "After", "Change"]
            blocks += [Heading(f"By {title.lower()}"), Table(header, rows, figures_from=1)]
    return blocks if blocks[1:] else ["Spend did not move."]
