"""Add our MCP server to the agents."""

import sys

from workbench.agents.contract import Agent
from workbench.agents.facets.mcp import Server, Servers
from workbench.agents.facets.resources import OwnResources
from workbench.core.staging import Staging
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.mcp import editing
from workbench.mcp.listing import Listing

__all__ = ["SERVER_NAME", "can_connect", "connect", "is_connected", "server_for"]

SERVER_NAME = "workbench-resources"


def server_for(home: Home) -> Server:
    return Server("stdio", sys.executable, ["-P", "-m", "workbench.resources.server", str(home.data)])


def can_connect(agent: Agent) -> bool:
    """Say whether an agent can take our server. One with resources of its own already has tools of these names."""
    return bool(agent.facet(Servers)) and not agent.read_only and not agent.facet(OwnResources)


def is_connected(agent: Agent, home: Home) -> bool:
    listing, ours = Listing(agent, home, Workspace()), server_for(home)
    row = listing.named(SERVER_NAME)
    if row is None or listing.reason(row):
        return False
    server = listing.server(row)
    return (server.command, server.args) == (ours.command, ours.args)


def connect(staging: Staging, agent: Agent) -> None:
    """Stage our server in an agent's user file. An entry left by another installation is pointed at this one."""
    listing, ours = Listing(agent, staging.home, staging.files), server_for(staging.home)
    row = listing.named(SERVER_NAME, "user")
    if row is None:
        editing.add(staging, listing, "user", SERVER_NAME, ours)
    elif row.place.locked:
        editing.note_state(staging, listing, SERVER_NAME, "user")
    else:
        ours.env.update(listing.facet.read(row.written.data).env)
        editing.edit(staging, listing, row, ours)
