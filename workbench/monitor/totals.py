"""Sums over processes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from workbench.monitor.records import Group, Load, Process

__all__ = ["children_of", "grouped", "load_of", "per_agent", "summed", "with_descendants"]


def load_of(processes: Iterable[Process]) -> Load:
    return summed(Load(1, each.cpu_percent or 0, each.memory_bytes or 0) for each in processes)


def summed(loads: Iterable[Load]) -> Load:
    loads = [*loads]
    cpu = round(sum(each.cpu_percent for each in loads), 1)
    return Load(sum(each.processes for each in loads), cpu, sum(each.memory_bytes for each in loads))


def per_agent(processes: list[Process], *, launched: bool) -> dict[str, Load]:
    chosen = [each for each in processes if (each.kind == "launched") == launched]
    return {agent: load_of(p for p in chosen if p.agent == agent) for agent in {each.agent for each in chosen}}


def children_of(processes: list[Process]) -> dict[int | None, list[Process]]:
    """By the parent's id; those at the top are under None."""
    children = defaultdict(list)
    for process in processes:
        children[process.parent].append(process)
    return children


def with_descendants(process: Process, children: dict[int | None, list[Process]]) -> list[Process]:
    family = [process]
    for member in family:
        family.extend(children.get(member.pid, ()))
    return family


def grouped(processes: list[Process], by: Literal["conversation", "repository"]) -> list[Group]:
    members = defaultdict(list)
    for process in processes:
        members[getattr(process, by) or "unknown"].append(process)
    return [Group(name, load_of(each), [process.pid for process in each]) for name, each in sorted(members.items())]
