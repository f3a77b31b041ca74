"""Who is in a team, and who drifts from its baseline: the rows that its repositories' own profiles set."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec
from msgspec import Struct, structs

from workbench.drift.records import Comparison, spell
from workbench.snapshots.archive import Snapshot
from workbench.snapshots.redaction import WITHHELD

__all__ = ["Member", "MemberDrift", "compare", "members", "newest_of"]


class Member(Struct, frozen=True):
    """One person on one machine, as of their newest snapshot. With nothing `compared`, drift is unknown."""

    person: str
    machine: str
    as_of: datetime
    time_zone: str
    workbench: str
    snapshots: int
    compared: int
    drifting: int


class MemberDrift(Comparison, frozen=True, kw_only=True):
    """A comparison on one member's machine, with the baseline as `wanted`."""

    person: str
    machine: str


def _by_machine(snapshots: Sequence[Snapshot]) -> list[list[Snapshot]]:
    """Each machine's snapshots, oldest first."""
    machines = defaultdict(list)
    for each in snapshots:
        machines[each.manifest.person, each.manifest.machine].append(each)
    return [_oldest_first(machines[name]) for name in sorted(machines)]


def newest_of(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Pick the snapshot that speaks for each machine."""
    return [own[-1] for own in _by_machine(snapshots)]


def _oldest_first(snapshots: list[Snapshot]) -> list[Snapshot]:
    moments = Counter(each.manifest.as_of for each in snapshots)

    def age(each: Snapshot) -> tuple[datetime, bytes]:
        is_tied = moments[each.manifest.as_of] > 1
        return each.manifest.as_of, msgspec.json.encode([each.manifest, each.inventory.drift]) if is_tied else b""

    return sorted(snapshots, key=age)


def members(snapshots: Sequence[Snapshot], found: Sequence[MemberDrift]) -> list[Member]:
    compared = Counter((each.person, each.machine) for each in found if each.state in {"same", "drift"})
    drifting = Counter((each.person, each.machine) for each in found if each.fails)
    listed = []
    for own in _by_machine(snapshots):
        newest = own[-1].manifest
        name = newest.person, newest.machine
        listed.append(
            Member(*name, newest.as_of, newest.time_zone, newest.workbench, len(own), compared[name], drifting[name])
        )
    return listed


def compare(snapshots: Sequence[Snapshot]) -> list[MemberDrift]:
    """From each machine's newest snapshot. A profile that is faulty or held is listed, since it hides the answer."""
    newest = newest_of(snapshots)
    baseline = _baseline(newest)
    return [
        MemberDrift(**structs.asdict(each), person=snapshot.manifest.person, machine=snapshot.manifest.machine)
        for snapshot in newest
        for each in _against(snapshot.inventory.drift, baseline)
    ]


def _baseline(snapshots: list[Snapshot]) -> dict[tuple[str, str], Comparison]:
    """Where checkouts disagree on a row, the value that most machines have; then the newest."""
    votes: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for snapshot in reversed(_oldest_first(snapshots)):
        rows = (each for each in snapshot.inventory.drift if each.wanted_by == "project")
        for row, each in {(each.repository, each.setting): each for each in rows}.items():
            votes[row].append(each)
    return {row: _commonest(cast) for row, cast in votes.items()}


def _commonest(votes: list[Comparison]) -> Comparison:
    wishes = [each.wanted for each in votes]
    return max(votes, key=lambda each: wishes.count(each.wanted))


def _against(found: list[Comparison], baseline: dict[tuple[str, str], Comparison]) -> Iterator[Comparison]:
    for each in found:
        agreed = baseline.get((each.repository, each.setting))
        if each.state in {"error", "waiting"}:
            yield each
        elif agreed is None:
            continue
        elif WITHHELD in str([each.wanted, agreed.wanted]):
            # Each machine makes its own digests, so only its own verdict can be used.
            yield from [each] * (each.wanted_by == "project")
        elif each.wanted == agreed.wanted or each.state == "inexpressible":
            yield each
        else:
            note = f"Their {each.wanted_by} profile asks for {spell(each.wanted)}."
            is_same = each.state == "drift" and each.actual == agreed.wanted
            state = "same" if is_same else "drift"
            yield structs.replace(each, state=state, wanted=agreed.wanted, wanted_by="project", note=note)
