"""Read the ACP registry. Nothing is installed or run."""

import re
from contextlib import suppress

import msgspec
from msgspec import Struct

from workbench.errors import WorkbenchError
from workbench.external_agents.records import RegistryAgent
from workbench.files import disk
from workbench.files.downloading import download
from workbench.files.masking import mask

__all__ = ["REGISTRY_ID", "fetch_registry"]

REGISTRY_ID = re.compile(r"[a-z][a-z0-9-]*")
_TIMEOUT_SECONDS = 20


class _Package(Struct):
    package: str
    args: list[str] = []
    env: dict[str, str] = {}


class _Distribution(Struct):
    npx: _Package | None = None
    uvx: _Package | None = None


class _Agent(Struct):
    id: str
    name: str
    distribution: _Distribution
    version: str = ""
    description: str = ""


class _Index(Struct):
    agents: list[msgspec.Raw]


def fetch_registry(address: str) -> list[RegistryAgent]:
    try:
        index = msgspec.json.decode(download(address, disk.MAX_BYTES, _TIMEOUT_SECONDS), type=_Index)
    except (ValueError, RecursionError):
        raise WorkbenchError(mask(f"{address} did not answer as an ACP registry does.")) from None
    agents = []
    for raw in index.agents:
        # One odd entry must not hide the others.
        with suppress(ValueError):
            agents.append(_listed(msgspec.json.decode(raw, type=_Agent)))
    return [agent for agent in agents if REGISTRY_ID.fullmatch(agent.id)]


def _listed(agent: _Agent) -> RegistryAgent:
    package = agent.distribution.npx or agent.distribution.uvx
    runner = ["npx", "-y"] if agent.distribution.npx else ["uvx"]
    command, env = ([*runner, package.package, *package.args], package.env) if package else ([], {})
    return RegistryAgent(agent.id, agent.name, agent.version, agent.description, command, env)
