"""Link a skill into the folders of agents that do not find it."""

import os
from dataclasses import replace
from pathlib import Path

from workbench.agents.contract import Agent
from workbench.agents.facets.skills import SHARED, Definition, Found, Root
from workbench.core.staging import Staging
from workbench.errors import FileError
from workbench.files.disk import real_path
from workbench.files.swaps import Link
from workbench.skills.survey import SKILL_FILE, Survey

__all__ = ["stage_links"]


def stage_links(
    staging: Staging, survey: Survey, agents: list[Agent], scope: str, folder: Path, definition: Definition
) -> list[tuple[Agent, Found]]:
    """Link a skill into the shared folder, or the own folder of an agent that does not read that. Give who gets it."""
    name, reached, wanting, getting = folder.name, {real_path(folder.parent)}, [], []
    definition = replace(definition, file=str(real_path(folder / SKILL_FILE)))
    for agent in agents:
        facet = survey.rules(agent.id)[0]
        roots = [root for root in survey.roots(agent.id) if root.kind == "skill" and root.scope == scope]
        roots.sort(key=lambda root: (not root.folder.match(SHARED), len(root.folder.parts)))
        if not roots:
            staging.notes.append(f"{agent.name} does not get {name}: it has no {scope} folder for skills.")
            continue
        found = facet.meet(Found(roots[0], str(folder / SKILL_FILE), name, definition))
        if reason := facet.fault(found) or roots[0].skipped:
            staging.notes.append(f"{agent.name} does not get {name}. {reason}")
        else:
            wanting.append((agent, roots, found))
    wanting.sort(key=lambda want: (want[0].read_only, not want[1][0].folder.match(SHARED)))
    for agent, roots, found in wanting:
        if reached.isdisjoint(real_path(root.folder) for root in roots):
            if reason := _link(staging, agent, roots[0], folder):
                staging.notes.append(f"{agent.name} does not get {name}: {reason}.")
                continue
            reached.add(real_path(roots[0].folder))
        getting.append((agent, found))
    return getting


def _link(staging: Staging, agent: Agent, root: Root, folder: Path) -> str | None:
    place = root.folder / folder.name
    if agent.read_only:
        return "it is read-only here"
    if real_path(place) == real_path(folder):
        return None
    if os.path.lexists(place):
        return f"{place} is taken"
    try:
        # Relative, so that it still holds in a clone of the project or a moved home.
        staging.put(place, Link(os.path.relpath(real_path(folder.parent) / folder.name, real_path(root.folder))))
    except FileError as error:
        return str(error)
    return None
