"""One server's row, and the card that opens from it."""

from collections.abc import Callable
from typing import Any

from workbench.context.mcp.models import ServerInfo
from workbench_widgets.markup import Markup, action, chip, code, join, tag

__all__ = ["card", "state_chip"]

_SENT = {True: "Sent with every request", False: "Sent on demand", None: "Not known"}


def state_chip(row: dict[str, Any]) -> Markup:
    if row["enabled"]:
        return chip(f"needs {', '.join(row['missing'])}", "warning") if row["missing"] else chip("on", "success")
    return chip("off", title=row["reason"])


def _buttons(server: ServerInfo, can: set[str]) -> Markup:
    on, verb = not server.enabled, "Switch off" if server.enabled else "Switch on"
    offered = [
        "test" in can and action("test", None, "wb-button", "Test"),
        "switch" in can and action("switch", [on, False], "wb-button", verb),
        "switch here" in can and action("switch", [on, True], "wb-button", f"{verb} in this project"),
        "edit" in can and "copy" in can and action("edit", None, "wb-button", "Edit"),
        "copy" in can and action("copy", None, "wb-button", "Copy to…"),
        "edit" in can and action("remove", None, "wb-button", "Remove"),
    ]
    return tag("div", "wb-mcp-buttons", *offered)


def _tools(server: ServerInfo, tested: list[str], *, can_switch: bool) -> Markup:
    def switch(tool: str) -> Markup:
        is_on = tool not in server.off_tools and (server.only_tools is None or tool in server.only_tools)
        return action(
            "tool",
            [tool, not is_on],
            "wb-button wb-mcp-tool",
            tool,
            role="switch",
            aria_checked=str(is_on).lower(),
            disabled=None if can_switch else "",
        )

    names = dict.fromkeys([*tested, *(server.only_tools or ()), *server.off_tools])
    hint = not tested and tag("span", "wb-muted", "Test it to list its tools.")
    return tag("div", "wb-mcp-buttons", *map(switch, names), hint)


def _secrets(server: ServerInfo, *, can_set: bool) -> Markup:
    def line(name: str) -> Markup:
        is_missing = name in server.missing
        verb = (
            can_set and name.isidentifier() and action("secret", name, "wb-link", "Set…" if is_missing else "Replace…")
        )
        return tag("div", "", join([code(name), is_missing and chip("not set", "warning"), verb], " "))

    return join(map(line, server.variables))


def card(server: ServerInfo, agent: str, can: set[str], tested: list[str], short: Callable[[str], str]) -> Markup:
    sharing = "One process for all sessions" if server.shared else "One process for each session"
    toggle = "shared" in can and action("shared", not server.shared, "wb-link", "Change")
    facts = {
        "Not started": server.reason and short(server.reason),
        "Runs" if server.transport == "stdio" else "URL": server.target and code(server.target),
        "File": server.file and short(server.file),
        "Plugin": server.plugin,
        "Variables": join(map(code, server.env), " "),
        "Headers": join(map(code, server.headers), " "),
        "Secrets": _secrets(server, can_set="secrets" in can),
        "Shared": server.shared is not None and join([sharing, toggle], " "),
        "Definitions": _SENT[server.up_front],
        "Tools": _tools(server, tested, can_switch="tools" in can),
    }
    unchecked = not server.checked and chip("not checked against the program")
    title = join([tag("b", "", server.name), tag("span", "wb-muted", f"{agent}, {server.scope}"), unchecked], " ")
    listed = (join([tag("dt", "wb-muted", name), tag("dd", "", fact)]) for name, fact in facts.items() if fact)
    return tag("div", "wb-card wb-mcp-panel", tag("div", "", title), tag("dl", "", *listed), _buttons(server, can))
