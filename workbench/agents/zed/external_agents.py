"""The external agents that Zed starts, which are listed under `agent_servers`."""

from typing import Any, Literal

from workbench.agents.facets.external_agents import AgentHost, ConfiguredAgent

__all__ = ["FACET"]

_FROM_REGISTRY = ("registry", "extension")


class ZedAgentHost(AgentHost):
    """Zed tells by an entry's `type` whether it has a command of its own."""

    key = "agent_servers"

    def kind(self, written: dict[str, Any]) -> Literal["custom", "registry"]:
        kind = written.get("type", "custom" if "command" in written else "registry")
        return "registry" if kind in _FROM_REGISTRY else "custom"

    def read(self, written: dict[str, Any]) -> ConfiguredAgent:
        if self.kind(written) == "registry":
            return ConfiguredAgent(env=written.get("env", {}))
        return ConfiguredAgent(written.get("command", ""), written.get("args", []), written.get("env", {}))

    def write(self, entry: ConfiguredAgent, written: dict[str, Any]) -> dict[str, Any]:
        kind = "custom" if entry.command else "extension" if written.get("type") == "extension" else "registry"
        own = {"type": kind, "command": entry.command, "args": entry.args, "env": entry.env}
        return {
            name: value
            for name, value in (written | own).items()
            if value or name not in own or written.get(name) == value
        }

    def problem(self, written: dict[str, Any]) -> str | None:
        if "type" not in written:
            return "It is in an older form, with no type. Saving it here writes the current one."
        return "It has no command." if written["type"] == "custom" and not written.get("command") else None


FACET = ZedAgentHost()
