"""What an adapter says about the calls to MCP servers and skills in its logs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from workbench.agents.contract import Facet
from workbench.files.lines import Cursor, LineFormat, LineLog

__all__ = ["Call", "CallReader", "lines_with"]

Record = TypeVar("Record")


class Call(NamedTuple):
    """`key` is the same for every copy of one call.

    A `tool` is named by its server and itself, joined. A `maybe tool` could as well be one of the agent's own.
    """

    key: str
    kind: Literal["server", "skill", "tool", "maybe tool"]
    name: str


class CallReader(Facet, ABC):
    """Reads the logs that the agent's usage reader finds."""

    module = "tool_calls"
    separator: ClassVar[str] = "__"
    """What joins a server's name to a tool's."""

    @abstractmethod
    def calls(self, log: str) -> Iterable[Call]:
        """The calls in one log, copies included."""


def lines_with(log: str, record: type[Record], *marks: str) -> Iterator[Record]:
    """Decode only the lines that hold one of `marks`. Damaged lines are for the usage reader to report."""

    def wants(line: Any) -> bool:
        for mark in marks:  # noqa: SIM110 - a generator for each line takes longer than the search
            if mark in line:
                return True
        return False

    return LineLog(log, Cursor()).records(LineFormat(record, wants, lambda _: True))
