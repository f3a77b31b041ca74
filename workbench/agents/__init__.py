"""One adapter per agent. Others plug in through the `agent_workbench.agents` entry point."""

from functools import cache
from importlib import import_module

from workbench.agents.contract import Agent
from workbench.names import known_name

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
    agents = {agent.id: agent for agent in all_agents()}
    return agents[known_name(agent_id, agents, "agent")]
