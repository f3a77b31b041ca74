"""Keep a fenced repository's imports and settings from reaching any file that the user's own setup does not."""

from dataclasses import replace

from workbench.agents.contract import Agent
from workbench.agents.facets.instructions import Instructions, Surroundings, Tree
from workbench.agents.facets.skills import Root, Skills
from workbench.agents.layers import load_stack
from workbench.context.instruction_loading import with_unread
from workbench.files import fence
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["confined", "confined_roots"]


def confined(agent: Agent, facet: Instructions, surroundings: Surroundings) -> Surroundings:
    """Narrow an agent's surroundings to the instruction files that it may be shown."""
    home = surroundings.home
    if not fence.encloses(home.project_root):
        return surroundings
    alone = _without_the_repository(agent, home)
    own = {part.file for part in with_unread(facet, alone, agent.name, [*facet.parts(alone)])}
    return replace(surroundings, admits=lambda file: home.in_project(file) or file in own)


def confined_roots(agent: Agent, facet: Skills, surroundings: Surroundings) -> list[Root]:
    """The folders in which to look for an agent's skills. A repository may switch on a plugin that is installed."""
    home, roots = surroundings.home, [*facet.roots(surroundings)]
    if not fence.encloses(home.project_root):
        return roots
    own = {root.folder for root in facet.roots(_without_the_repository(agent, home))}
    return [root for root in roots if root.plugin or root.folder in own or home.in_project(root.folder)]


def _without_the_repository(agent: Agent, home: Home) -> Surroundings:
    files = Workspace()
    layers = agent.layers(home, files)
    theirs = {layer.scope for layer in layers if layer.file and home.in_project(layer.file)}
    settings = load_stack(agent, home, files, {layer.scope for layer in layers} - theirs).merged
    return Surroundings(home, settings, Tree(None), admits=lambda file: not home.in_project(file))
