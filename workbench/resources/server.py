"""The MCP server through which agents take turns. Each agent starts its own, which holds its leases."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec import to_builtins

from workbench import __version__
from workbench.errors import WorkbenchError
from workbench.home import Home
from workbench.resources.board import POLL_SECONDS, Board, Ticket, positions
from workbench.resources.declarations import key_of
from workbench.resources.listing import lease_of, resources_of

__all__ = ["build_server"]

# Clients commonly give a call a minute, so a long wait is made of several calls.
_LONGEST_WAIT_SECONDS = 45
_PATIENCE_SECONDS = 120
_INSTRUCTIONS = (
    "Other agents and people share this machine. Before doing anything that a resource's description covers, "
    "call lease, and start only once its state is holding. Call release as soon as you are done. "
    "list_resources has the current list."
)


@contextmanager
def _errors_for_agents() -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise ToolError(str(error)) from None


class _Tools:
    """The server's tools. Subagents share one server, so a turn is known by its ticket and not by the connection."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._issued: dict[str, str] = {}

    def list_resources(self) -> dict[str, Any]:
        """List the shared resources: when to lease each, who holds it and who is waiting."""
        with _errors_for_agents():
            tickets = self._board.tickets()
            resources = resources_of(Home.locate(), self._board.declared(), tickets)
        line = positions(tickets)
        leases = [to_builtins(lease_of(ticket, line)) | {"yours": ticket.id in self._issued} for ticket in tickets]
        return {"resources": to_builtins(resources), "leases": leases}

    async def lease(
        self,
        context: Context,
        name: str,
        minutes: float | None = None,
        ticket: str | None = None,
        wait_seconds: float = _LONGEST_WAIT_SECONDS,
    ) -> dict[str, Any]:
        """Take a turn with a resource. If the state is waiting, call again with the ticket to keep your place."""
        with _errors_for_agents():
            if ticket and self._issued.get(ticket) != key_of(name):
                raise WorkbenchError(f"{ticket} is not your ticket for {name}.")
            client = context.session.client_params
            who = client.client_info.name if client else "An agent"
            mine = ticket or self._board.join(name, who, minutes, patience=_PATIENCE_SECONDS).id
            self._issued[mine] = key_of(name)
            deadline = time.monotonic() + min(wait_seconds, _LONGEST_WAIT_SECONDS)
            latest: Ticket | None = self._board.claim(mine, _PATIENCE_SECONDS)
            try:
                while latest and not latest.granted and time.monotonic() < deadline:
                    await anyio.sleep(POLL_SECONDS)
                    latest = self._board.ticket(mine)
            except anyio.get_cancelled_exc_class():
                # The agent will never learn of a new ticket, so it could not release it.
                if not ticket:
                    self._board.release(mine)
                raise
            return self._answer(self._board.claim(mine, _PATIENCE_SECONDS))

    def renew(self, ticket: str, minutes: float | None = None) -> dict[str, Any]:
        """Extend a lease from now. In all it cannot pass the resource's longest lease; see expires."""
        with _errors_for_agents():
            return self._answer(self._board.renew(self._own(ticket), minutes))

    def release(self, ticket: str) -> dict[str, Any]:
        """Give a lease back, or leave the line."""
        with _errors_for_agents():
            self._board.release(self._own(ticket))
        return {"ticket": ticket, "state": "released"}

    def _own(self, ticket: str) -> str:
        if ticket not in self._issued:
            raise WorkbenchError(f"{ticket} is not your ticket.")
        return ticket

    def _answer(self, ticket: Ticket) -> dict[str, Any]:
        tickets = self._board.tickets()
        advice = "Go ahead. Release it when you are done, or renew it before it expires."
        if not ticket.granted:
            advice = f"Do not use it yet. Call lease with this ticket within {_PATIENCE_SECONDS} seconds."
            held = (other for other in tickets if other.granted and other.resource == ticket.resource)
            if own := [other.id for other in held if other.id in self._issued]:
                advice += f" You or a subagent already hold it, as {', '.join(own)}."
        return {**to_builtins(lease_of(ticket, positions(tickets))), "next": advice}


def build_server(data: Path) -> MCPServer:
    board, lines = Board(data), [_INSTRUCTIONS]
    with suppress(WorkbenchError):
        resources = resources_of(Home.locate(), board.declared(), [])
        lines += [f"- {resource.name}: {resource.description}" for resource in resources]
    server = MCPServer("workbench-resources", instructions="\n".join(lines), version=__version__, log_level="WARNING")
    tools = _Tools(board)
    server.add_tool(tools.list_resources, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    for tool in (tools.lease, tools.renew, tools.release):
        server.add_tool(tool, annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False))
    return server


if __name__ == "__main__":
    # The folder is named outright, since agents pass on only part of the environment.
    build_server(Path(sys.argv[1])).run()
