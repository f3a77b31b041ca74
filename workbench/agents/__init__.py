"""One adapter per agent. Others plug in through the `agent_workbench.agents` entry point."""

import os
import sys
from contextlib import suppress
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
    built_in = tuple(map(_built_in, BUILT_IN))
    if not _may_have_plugins():
        return built_in
    from importlib.metadata import entry_points

    return (*built_in, *(point.load() for point in entry_points(group=ENTRY_POINT_GROUP)))


def _may_have_plugins() -> bool:
    """Whether any installed package mentions our group. Asking `importlib.metadata` takes ten times as long."""
    for folder in sys.path:
        try:
            packages = [name for name in os.listdir(folder or ".") if name.endswith((".dist-info", ".egg-info"))]  # noqa: PTH208
        except OSError:
            continue
        for package in packages:
            with suppress(OSError), open(f"{folder or '.'}/{package}/entry_points.txt", "rb", buffering=0) as points:  # noqa: PTH123
                if ENTRY_POINT_GROUP.encode() in points.read():
                    return True
    return False


def find_agent(agent_id: str) -> Agent:
    if agent_id in BUILT_IN:
        return _built_in(agent_id)
    agents = {agent.id: agent for agent in all_agents()}
    return agents[known_name(agent_id, agents, "agent")]
