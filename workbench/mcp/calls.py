"""Calls about MCP servers."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct, to_builtins

from workbench.core import tables
from workbench.core.calls import Calls
from workbench.core.change import Change, Perform
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.mcp.records import Draft
    from workbench.mcp.service import McpService

__all__ = ["McpCalls"]


class McpCalls(Calls):
    """MCP servers. Where a name is in several scopes, `scope` picks; by default the one that counts."""

    def mcp_servers(self, agent: str | None = None) -> "DataFrame":
        """Every entry of every scope, with the names of its env and headers but never their values."""
        from workbench.mcp.records import ServerInfo

        return tables.frame_of(self._servers.servers(agent), ServerInfo).astype({"enabled": bool})

    def add_server(
        self,
        agent: str,
        name: str,
        target: "str | Sequence[str] | Draft",
        *,
        scope: str = "user",
        verify: bool = False,
        **fields: str | Mapping[str, str],
    ) -> Change:
        """`target` is a URL, a command line, its words, or a registry's draft. With `verify`, it has to answer first.

        `fields` are `transport`, `env`, `headers`, `oauth` and `cwd`. Write a variable as `${NAME}`, whatever the
        agent's own spelling.
        """
        draft = (to_builtins(target) if isinstance(target, Struct) else _address(target)) | {"name": name} | fields
        change = self._perform_on_servers("add", agent=agent, scope=scope, draft=draft)
        if verify and not (result := self.services.mcp_testing.verify_draft(agent, draft)).answered:
            raise WorkbenchError(f"{name} is not added. {result.message}")
        return change

    def edit_server(self, agent: str, name: str, scope: str | None = None, **fields: Any) -> Change:
        """Change `target`, `transport` or `cwd`, or members of `env`, `headers` and `oauth`; None removes a member."""
        server = self._servers.find(agent, name, scope)
        shown, seen = self._servers.draft(server)
        draft = to_builtins(shown) | (_address(fields.pop("target"), shown.transport) if "target" in fields else {})
        for key in ("env", "headers", "oauth"):
            fields[key] = {k: value for k, value in (draft[key] | fields.get(key, {})).items() if value is not None}
        return self._perform_on_servers("edit", server=server, draft=draft | fields, seen=seen)

    def remove_server(self, agent: str, name: str, scope: str | None = None) -> Change:
        return self._perform_on_servers("remove", server=self._servers.find(agent, name, scope))

    def copy_server(self, name: str, source: str, to: str, scope: str = "user", new_name: str | None = None) -> Change:
        """Write it in the dialect of `to`, in its `scope`. The notes list what is lost."""
        return self._perform_on_servers(
            "copy", server=self._servers.find(source, name), agent=to, scope=scope, name=new_name
        )

    def switch_server(self, agent: str, name: str, *, on: bool, here: bool = False, tool: str | None = None) -> Change:
        """Switch a server, with `here` only for this project; or one of its tools."""
        server = self._servers.find(agent, name)
        if tool:
            return self._perform_on_servers("switch_tool", server=server, tool=tool, on=on)
        return self._perform_on_servers("switch", server=server, on=on, here=here)

    def set_server_shared(self, agent: str, name: str, *, shared: bool) -> Change:
        """Have all sessions use one process of it, where the agent has such a flag."""
        return self._perform_on_servers("set_shared", server=self._servers.find(agent, name), shared=shared)

    def set_server_secret(self, agent: str, name: str, variable: str, value: str) -> Change:
        """Store a variable that a server refers to, where its agent reads it."""
        return self._perform_on_servers(
            "set_secret", server=self._servers.find(agent, name), name=variable, value=value
        )

    @property
    def _servers(self) -> "McpService":

        return self.services.mcp

    def _perform_on_servers(self, action: str, /, **arguments: Any) -> Change:
        return self.change([Perform("mcp", action, arguments)])


def _address(target: str | Sequence[str], transport: str = "http") -> dict[str, Any]:
    from workbench.mcp.drafts import split_command

    if isinstance(target, str) and target.startswith(("http://", "https://")):
        return {"transport": "sse" if transport == "sse" else "http", "url": target}
    command, *args = (split_command(target) if isinstance(target, str) else target) or [""]
    return {"transport": "stdio", "command": command, "args": args, "url": target if isinstance(target, str) else ""}
