"""Keep a plugin's skills from the other agents that search the folder where it is installed."""

from collections.abc import Iterator
from pathlib import Path

from workbench.agents.contract import Agent
from workbench.agents.facets.skills import Found, Root
from workbench.core.staging import Staging
from workbench.errors import WorkbenchError
from workbench.files.disk import real_path
from workbench.files.swaps import Folder, Swap
from workbench.skills.survey import SKILL_FILE, Survey, definition_of
from workbench.skills.switching import forget_switch, switch

__all__ = ["keep_from"]


def keep_from(survey: Survey, agent: Agent, swaps: list[Swap], staging: Staging) -> None:
    """Switch off the skills that come with these folders, and take back the switches of those that go."""

    def is_theirs(found: Found) -> bool:
        return any((real_path(found.root.folder) / found.place).is_relative_to(swap.path) for swap in swaps)

    if not any(_roots_above(survey, agent, swap) for swap in swaps):
        return
    strays = [found for found in survey.found(agent.id) if found.root.kind == "skill" and found.root.deep]
    before = {found.name: found for found in strays if is_theirs(found)}
    others = {found.name for found in strays if not is_theirs(found)}
    after = {found.name: found for swap in swaps for found in _arriving(survey, agent, swap)}
    for name in sorted(before.keys() - after.keys() - others):
        forget_switch(survey, agent, before[name], staging)
    switched = []
    for name in sorted(after.keys() - before.keys()):
        if name in others:
            staging.notes.append(
                f"{agent.name} also finds its skill {name}, and may take it for your own of that name."
            )
            continue
        try:
            switch(staging, survey, agent, after[name], after[name].root.scope, on=False)
            switched.append(name)
        except WorkbenchError as error:
            staging.notes.append(f"{agent.name} also finds its skill {name}. {error}")
    if switched:
        staging.notes.append(f"{agent.name} searches that folder too, so these are off there: {', '.join(switched)}.")


def _arriving(survey: Survey, agent: Agent, swap: Swap) -> Iterator[Found]:
    """The skills that an agent will take from a folder once it is in place."""
    facet = survey.rules(agent.id)[0]
    files = swap.content.files if isinstance(swap.content, Folder) else {}
    for root in _roots_above(survey, agent, swap):
        for name in (name for name in files if Path(name).name == SKILL_FILE):
            file, text = swap.path / name, files[name].content.decode(errors="replace")
            place = file.parent.relative_to(real_path(root.folder)).as_posix()
            found = facet.meet(Found(root, str(file), place, definition_of(str(file), text)))
            if not facet.fault(found):
                yield found


def _roots_above(survey: Survey, agent: Agent, swap: Swap) -> list[Root]:
    deep = (root for root in survey.roots(agent.id) if root.kind == "skill" and root.deep)
    return [root for root in deep if swap.path.is_relative_to(real_path(root.folder))]
