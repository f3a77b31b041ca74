"""Calls that test MCP servers, count their use and search for more."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.mcp.testing.records import DEFAULT_TIMEOUT, Question, RegistryEntry, ServerTest, Use

if TYPE_CHECKING:
    from pandas import DataFrame


__all__ = ["McpTestingCalls"]


class McpTestingCalls(Calls):
    """Testing MCP servers. A server is given by its name or its id."""

    def test_mcp_servers(self, *names: str, agent: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> "DataFrame":
        """Start these servers, or all that are on. One from a project is not run: its row has a `question`."""
        service = self.services.mcp_testing
        return tables.frame_of(service.test([server.id for server in service.find(names, agent)], timeout), ServerTest)

    def allow_mcp_server(self, question: Question) -> None:
        """Agree to run the project's server that `question` shows, until it changes."""
        self.services.mcp_testing.allow(question)

    def mcp_sign_in(self, name: str, agent: str | None = None, open_url: Callable[[str], object] = print) -> ServerTest:
        """Wait while you sign in at the address that is printed, then test the server."""
        service = self.services.mcp_testing
        return service.sign_in(service.remote(name, agent).id, open_url)

    def mcp_sign_out(self, name: str, agent: str | None = None) -> bool:
        """Forget a sign-in. True if the server also revoked it."""
        service = self.services.mcp_testing
        return service.sign_out(service.remote(name, agent).id)

    def mcp_calls(self) -> "DataFrame":
        """Calls to each server and skill in the agents' logs: 0 if never used, and missing if that is not known."""
        return tables.frame_of(self.services.mcp_testing.use(), Use).astype({"calls": "Int64"})

    def search_mcp_registry(self, query: str, registry: str | None = None) -> "DataFrame":
        """Ask the public registry, or another with its API. Each row's `draft` is ready to add."""
        return tables.frame_of(self.services.mcp_testing.search(query, registry), RegistryEntry)
