"""What an adapter tells about the agents that its editor talks to over ACP."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

from msgspec import Struct

from workbench.agents.facets import Facet

__all__ = ["AgentHost", "ConfiguredAgent"]


class ConfiguredAgent(Struct, frozen=True):
    """How an external agent is started. With no command, the editor installs it by name from the ACP registry."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}


class AgentHost(Facet, ABC):
    """An editor's map of names to external agents."""

    module = "external_agents"
    key: ClassVar[str]

    @abstractmethod
    def kind(self, written: dict[str, Any]) -> Literal["custom", "registry"]: ...

    @abstractmethod
    def read(self, written: dict[str, Any]) -> ConfiguredAgent: ...

    @abstractmethod
    def write(self, entry: ConfiguredAgent, written: dict[str, Any]) -> dict[str, Any]:
        """Give `written` with the entry's parts replaced, and all else kept."""

    @abstractmethod
    def problem(self, written: dict[str, Any]) -> str | None:
        """Why the editor may not start it as it is written."""
