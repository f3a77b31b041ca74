"""Every agent's MCP servers in one table."""

from collections.abc import Callable
from typing import Any

from workbench import Workbench, tables
from workbench.change import Perform
from workbench.context.mcp.feature import McpFeature
from workbench.context.mcp.models import Draft, ServerInfo
from workbench_widgets.markup import action, empty_state, join, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.pages.mcp.detail import card, state_chip
from workbench_widgets.pages.mcp.form import ServerForm, destination_pickers, labelled
from workbench_widgets.parts import PrivateInput, View, box, button, dispose, show
from workbench_widgets.server_tests import RegistrySearch, ServerTests
from workbench_widgets.session import Session
from workbench_widgets.table import Column, Table

__all__ = ["DESTINATIONS", "McpPage"]

_ABOUT = (
    "Each agent keeps its servers in its own files and spelling. These are the entries that it finds from this folder.",
    "Click a server to test, switch, edit or copy it. Variables and headers are named, but their values never shown.",
    "Nothing is started until you choose Test or Verify, and nothing is written before you have seen the diff.",
)
_LOOKED = "Looked in each agent's settings, ~/.claude.json, .mcp.json, the .agents folders and plugins."


class McpPage(Page):
    """The table, then the open server, a form, and the results of tests."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        guard = self.session.guard
        self._servers: dict[str, ServerInfo] = {}
        self._names: dict[str, str] = {}
        self._opened = ""
        self._latest_save: object = None
        header = View()
        header.draw(heading("MCP servers", "Of every agent and scope", _ABOUT))
        self.tests = ServerTests(self.session)
        self.tests.on_result = lambda _: self._draw_card()
        self.registry = RegistrySearch(self.session, guard(self._add))
        self.form = ServerForm(self.session, self.tests, self._close_panels)
        self.bar = View(add=guard(self._add), search=guard(self._search), test=guard(self._test_all))
        self.table = Table(self.session)
        handlers = {
            "test": lambda _: self.tests.test([self._opened]),
            "switch": lambda wish: self._review("switch", "Save", on=wish[0], here=wish[1]),
            "tool": lambda wish: self._review("switch_tool", "Save", tool=wish[0], on=wish[1]),
            "shared": lambda wish: self._review("set_shared", "Save", shared=wish),
            "remove": lambda _: self._review("remove", "Remove"),
            "edit": self._edit,
            "copy": self._copy,
            "secret": self._secret,
        }
        self.card = View("", private=True, **{name: guard(handler) for name, handler in handlers.items()})
        self.prompt = box("wb-card wb-mcp-panel")
        self._table_box = box("wb-form wb-mcp-table", self.table)
        self._registry_box = box("wb-form wb-hidden", self.registry.widget)
        self.session.on("workbench", self._close_panels)
        parts = (self._table_box, self.card, self.prompt, self.form.widget, self.tests.widget)
        self.start(header, self.bar, self._registry_box, *parts)

    def refresh(self, _: object = None) -> None:
        source = self.workbench.source
        feature = source.feature(McpFeature)
        servers = sorted(feature.servers(), key=lambda each: each.name.lower())
        # A save ends the form that led to it; any other refresh keeps what is being typed.
        if (latest := source.history(1) if self.workbench.can("history") else []) != self._latest_save:
            self._close_panels()
        self._latest_save = latest
        self._servers = {each.id: each for each in servers}
        self._names = {each.agent: each.agent for each in servers} | {a.id: a.name for a in source.agents()}
        can_write = self.workbench.can("write")
        buttons = [
            can_write and action("add", None, "wb-button wb-primary", "Add a server"),
            can_write and action("search", None, "wb-button", "Search the registry"),
            can_write and bool(servers) and action("test", None, "wb-button", "Test all"),
        ]
        faults = (
            tag("p", f"wb-note wb-{each.severity}", self.session.short(f"{each.file}: {each.message}"))
            for each in feature.findings()
            if each.severity == "error"
        )
        nothing = not servers and empty_state("No MCP server was found.", _LOOKED)
        self.bar.draw(join([tag("div", "wb-mcp-buttons", *buttons), *faults, nothing]))
        show(self._table_box, visible=bool(servers))
        self.table.show(tables.frame_of(servers, ServerInfo), self._columns(), self._open)
        self._draw_card()

    def _columns(self) -> list[Column]:
        return [
            Column("name", "Server", lambda row: row["name"]),
            Column("agent", "Agent", lambda row: self._names[row["agent"]]),
            Column("scope", "Scope", lambda row: "plugin" if isinstance(row["plugin"], str) else row["scope"]),
            Column("target", "Command or URL", lambda row: tag("code", "", row["target"], title=row["target"])),
            Column("env", "Variables, headers", lambda row: tag("code", "", ", ".join([*row["env"], *row["headers"]]))),
            Column("enabled", "State", state_chip),
        ]

    def _open(self, row: dict[str, Any]) -> None:
        self._close_panels()
        self._opened = row["id"]
        self._draw_card()
        self.card.reveal(".wb-view .wb-mcp-panel")

    def _draw_card(self) -> None:
        server = self._servers.get(self._opened)
        if server is None:
            self.card.draw("")
            return
        can = (
            {*server.actions, "test", *(["secrets"] if server.checked else [])}
            if self.workbench.can("write")
            else set()
        )
        self.card.draw(card(server, self._names[server.agent], can, self.tests.tools_of(server.id), self.session.short))

    def _review(self, what: str, verb: str, **arguments: Any) -> None:
        request = Perform("mcp", what, {"server": self._opened, **arguments})
        self.session.emit("review", self.workbench.change([request]), verb)

    def _close_panels(self) -> None:
        discarded, self.prompt.children = self.prompt.children, ()
        dispose(discarded)
        self.form.close()
        show(self._registry_box, visible=False)

    def _test_all(self, _: object) -> None:
        self.tests.test([each.id for each in self._servers.values() if each.enabled and each.target])

    def _search(self, _: object) -> None:
        self._close_panels()
        show(self._registry_box, visible=True)

    def _add(self, draft: Draft | None) -> None:
        self._close_panels()
        self._opened = ""
        self._draw_card()
        self.form.open(draft or Draft(""))
        self.card.reveal(".wb-mcp-panel .wb-mcp-buttons")

    def _edit(self, _: object) -> None:
        self._close_panels()
        self.form.edit(self._servers[self._opened])

    def _ask(self, label: str, controls: tuple[Any, ...], review: Callable[[], object]) -> None:
        self._close_panels()
        guard = self.session.guard
        buttons = button("Review", guard(review), "wb-primary"), button("Cancel", guard(self._close_panels))
        self.prompt.children = [labelled(label, *controls, *buttons)]

    def _copy(self, _: object) -> None:
        agent, scope = destination_pickers(self.session, other_than=self._servers[self._opened].agent)
        self._ask("Copy to", (agent, scope), lambda: self._review("copy", "Copy", agent=agent.value, scope=scope.value))

    def _secret(self, name: str) -> None:
        typed = PrivateInput("secret", "", lambda _: None, label=name, placeholder="Its value")
        self._ask(name, (typed,), lambda: self._review("set_secret", "Save", name=name, value=typed.content))


DESTINATIONS = [Destination("mcp", "MCP servers", "Context", 40, McpPage, "mcp")]
