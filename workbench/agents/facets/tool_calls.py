"""What an adapter says about the calls to MCP servers and skills in its logs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple

from workbench.agents.facets import Facet

__all__ = ["Call", "CallReader"]


class Call(NamedTuple):
    """One call to a server or a skill. `key` is the same for every copy of it.

    A `tool` is named by its server and itself, joined. A `maybe tool` could as well be one of the agent's own.
    """

    key: str
    kind: Literal["server", "skill", "tool", "maybe tool"]
    name: str


class CallReader(Facet, ABC):
    """Finds the calls in the logs that the agent's usage reader finds."""

    module = "tool_calls"
    separator: ClassVar[str] = "__"
    """What joins a server's name to a tool's."""

    @abstractmethod
    def calls(self, log: str) -> Iterable[Call]:
        """The calls in one log, copies included. What is damaged is for the usage reader to report."""
