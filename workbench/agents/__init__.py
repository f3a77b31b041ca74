"""One adapter per agent. Others plug in through the `agent_workbench.agents` entry point."""

from functools import cache
from importlib import import_module

from workbench.agents.contract import Agent
from workbench.errors import WorkbenchError

__all__ = ["BUILT_IN", "all_agents", "find_agent"]

ENTRY_POINT_GROUP = "agent_workbench.agents"
_READ_ONLY = ("cursor", "copilot", "grok", "antigravity")
BUILT_IN = ("claude-code", "codex", "gemini-cli", "opencode", "zed", "zidane", "agents-app", *_READ_ONLY)


@cache
def _built_in(agent_id: str) -> Agent:
    agent: Agent = import_module(f"{__name__}.{agent_id.replace('-', '_')}").AGENT
    return agent


@cache
def all_agents() -> tuple[Agent, ...]:
    from importlib.metadata import entry_points

    return (*map(_built_in, BUILT_IN), *(point.load() for point in entry_points(group=ENTRY_POINT_GROUP)))


def find_agent(agent_id: str) -> Agent:
    if agent_id in BUILT_IN:
        return _built_in(agent_id)
    for agent in all_agents():
        if agent.id == agent_id:
            return agent
    raise WorkbenchError(f"Unknown agent {agent_id!r}. Choose from: {', '.join(a.id for a in all_agents())}.")
