"""The sections about one snapshot's configuration."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from workbench.core.records import Setting
from workbench.reports.content import Badge, Block, Cell, Code, Heading, Points, Section, Share, Table, Tone
from workbench.reports.wording import agent_names, origin, value
from workbench.shared.wording import money, plural
from workbench.snapshots.archive import Snapshot

__all__ = ["TONES", "checklist", "drift", "extensions", "findings", "instructions", "settings"]

TONES: dict[str, Tone] = {"error": "error", "warning": "warning", "drift": "warning"}
_SEVERITIES = ("error", "warning", "info")
_STATES = {"error": "error", "drift": "drift", "waiting": "waiting", "inexpressible": "no such key"}


def findings(snapshot: Snapshot) -> Section:
    names = agent_names(snapshot)
    rows: list[list[Cell]] = [
        [
            Badge(each.severity, TONES.get(each.severity, "")),
            names.get(each.agent or "", each.agent or ""),
            each.message,
            Code(origin("", each.file, each.line)),
        ]
        for each in sorted(snapshot.inventory.findings, key=lambda each: _SEVERITIES.index(each.severity))
    ]
    return Section("Findings", [Table(["Severity", "Agent", "Finding", "Where"], rows, "Nothing needs a look.")])


def settings(snapshot: Snapshot) -> Section:
    blocks: list[Block] = []
    for page in (*snapshot.settings.agents, snapshot.settings.profile):
        rows: list[list[Cell]] = [
            [Code(row.key), value(row.value), value(row.default), "; ".join(_origins(row))]
            for row in page.settings
            if row.changed
        ]
        if rows or page.agent.present:
            blocks += [
                Heading(f"{page.agent.name} {page.agent.version or ''}".strip()),
                Table(["Setting", "Value", "Default", "Origin"], rows, "Everything is at its default."),
            ]
    return Section("Non-default settings", blocks or ["No agent was found."])


def _origins(row: Setting) -> Iterator[str]:
    yield origin(row.scope, row.file, row.line)
    for relation, others in (("merged with", row.merged), ("overrides", row.overridden), ("ignored in", row.ignored)):
        yield from (f"{relation} {origin(each.scope, each.file, each.line)}" for each in others)


def drift(snapshot: Snapshot) -> Section:
    """A difference that is the same in several repositories is one row."""
    names, compared = agent_names(snapshot), snapshot.inventory.drift
    everywhere = {each.repository for each in compared}
    places: dict[tuple[Cell, ...], list[str]] = defaultdict(list)
    for state, word in _STATES.items():
        for each in (each for each in compared if each.state == state):
            actual = value(each.actual) if state == "drift" else each.note
            badge = Badge(word, TONES.get(state, ""))
            places[badge, names.get(each.agent, each.agent), each.label, value(each.wanted), actual].append(
                each.repository
            )
    rows = [
        [*row, f"all {len(where)}" if where[1:] and {*where} == everywhere else ", ".join(sorted(where))]
        for row, where in places.items()
    ]
    if not compared:
        return Section("Drift", ["The profile sets nothing that an agent could drift from."])
    same = sum(each.state == "same" for each in compared)
    lead = (
        f"Each agent against the profile, in {plural(len(everywhere), 'repository', 'repositories')}: "
        f"{same:,} of {len(compared):,} comparisons agree."
    )
    header = ["State", "Agent", "Setting", "Wanted", "Actual", "Repositories"]
    return Section("Drift", [lead, Table(header, rows, "Nothing drifts.")])


def checklist(snapshot: Snapshot) -> Section:
    items = []
    for each in snapshot.inventory.checklist:
        wanted = value(each.value)
        items.append(f"{each.label}: {wanted.text if isinstance(wanted, Code) else wanted} ({each.scope} profile)")
    blocks: list[Block] = ["No agent has a known key for these rows of the profile.", Points(items, to_tick=True)]
    return Section("To set by hand", blocks if items else ["Nothing has to be set by hand."])


def instructions(snapshot: Snapshot) -> Section:
    names, parts = agent_names(snapshot), snapshot.inventory.instructions
    loaded = [each for each in parts if each.loaded]
    tokens: Counter[str] = Counter()
    for each in loaded:
        tokens[each.agent] += each.tokens
    totals: list[list[Cell]] = []
    for agent, count in tokens.most_common():
        own = [each for each in loaded if each.agent == agent]
        costs = [each.usd_per_month for each in own if each.usd_per_month is not None]
        figures = [f"{figure:,}" for figure in (len(own), sum(each.bytes for each in own), count)]
        share = Share(count / max(1, *tokens.values()))
        totals.append([names.get(agent, agent), share, *figures, money(sum(costs) if costs else None)])
    readers: dict[tuple[str, int, str], list[str]] = defaultdict(list)
    for each in sorted(parts, key=lambda each: (not each.loaded, -each.bytes, each.path)):
        when = "at the start" if each.loaded else "later" if each.later else "no"
        cut = f", less {each.lost_bytes:,} bytes" if each.loaded and each.lost_bytes else ""
        readers[each.path, each.bytes, when + cut].append(names.get(each.agent, each.agent))
    rows: list[list[Cell]] = [
        [Code(path), ", ".join(agents), when, f"{size:,}"] for (path, size, when), agents in readers.items()
    ]
    blocks: list[Block] = [
        "What each agent sends with its first request. Tokens and costs are estimates.",
        Table(["Agent", "", "Parts", "Bytes", "Tokens", "A month"], totals, "Nothing is sent at the start.", 2),
        Heading("Each part"),
        Table(["Part", "Agents", "Loaded", "Bytes"], rows, figures_from=3),
    ]
    limit = "Files outside the repository that only its own imports, links or settings bring in are not counted."
    return Section("Instructions", [*blocks, limit] if parts else ["No instructions were found."])


def extensions(snapshot: Snapshot) -> Section:
    inventory, rows = snapshot.inventory, []
    for agent, name in agent_names(snapshot).items():
        servers = [
            each.name + ("" if each.enabled and not each.reason else " (not started)")
            for each in inventory.servers
            if each.agent == agent
        ]
        skills = sum(each.agent == agent for each in inventory.skills)
        if servers or skills:
            rows.append([name, ", ".join(servers) or "none", f"{skills:,}"])
    return Section("Servers and skills", [Table(["Agent", "MCP servers", "Skills and commands"], rows, figures_from=2)])
