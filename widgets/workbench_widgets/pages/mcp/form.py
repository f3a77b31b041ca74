"""The form that adds or edits a server. All that is typed in it may be secret, and is never widget state."""

import shlex
from collections.abc import Callable

import ipywidgets as widgets
from msgspec import to_builtins

from workbench.change import Perform
from workbench.context.mcp.drafts import split_command
from workbench.context.mcp.feature import McpFeature
from workbench.context.mcp.models import Draft, ServerInfo
from workbench.context.probing.models import ServerTest
from workbench_widgets.markup import tag
from workbench_widgets.parts import PrivateInput, box, button, dispose, make, show, text
from workbench_widgets.server_tests import ServerTests
from workbench_widgets.session import Session

__all__ = ["ServerForm", "destination_pickers", "labelled"]

_TRANSPORTS = {"Local command (stdio)": "stdio", "Streamable HTTP": "http", "SSE": "sse"}
_HINT = "Write a secret as ${NAME}; it is saved in the agent's own spelling. A masked value stays as it is."


def labelled(label: str, *controls: widgets.Widget) -> widgets.Box:
    return box("wb-mcp-field", text("wb-muted", tag("span", "", label)), *controls)


def destination_pickers(session: Session, other_than: str = "") -> tuple[widgets.Dropdown, widgets.Dropdown]:
    """An agent, and one of the scopes that it has."""
    source = session.workbench.source
    scopes = source.feature(McpFeature).scopes()
    agents = sorted((a for a in source.agents() if a.id in scopes), key=lambda a: (not a.present, a.id == other_than))
    agent = make(widgets.Dropdown, "wb-select", options=[(a.name, a.id) for a in agents], tooltip="Agent")
    scope = make(widgets.Dropdown, "wb-select", tooltip="Scope")

    def follow(_: object = None) -> None:
        wanted, offered = scope.value or session.scope, scopes[agent.value]
        scope.options = offered
        scope.value = wanted if wanted in offered else offered[0]

    agent.observe(follow, "value")
    follow()
    return agent, scope


class ServerForm:
    """Empty until it is opened."""

    def __init__(self, session: Session, tests: ServerTests, on_close: Callable[[], object]) -> None:
        self._session, self._tests, self._on_close = session, tests, on_close
        self.widget = box("wb-card wb-mcp-panel")
        self._edited: ServerInfo | None = None
        self._seen: str | None = None
        self._cwd: str | None = None

    @property
    def _feature(self) -> McpFeature:
        return self._session.workbench.source.feature(McpFeature)

    def close(self) -> None:
        discarded, self.widget.children = self.widget.children, ()
        dispose(discarded)

    def edit(self, server: ServerInfo) -> None:
        draft, self._seen = self._feature.draft(server.id)
        self.open(draft, server)

    def open(self, draft: Draft, edited: ServerInfo | None = None) -> None:
        self.close()
        guard, self._edited, self._cwd = self._session.guard, edited, draft.cwd
        line = shlex.join([draft.command, *draft.args]) if draft.command else ""

        def private(kind: str, value: object, label: str, placeholder: str = "") -> PrivateInput:
            return PrivateInput(kind, value, lambda _: None, label=label, placeholder=placeholder)

        self.name = make(widgets.Text, "wb-text", value=draft.name, disabled=bool(edited), tooltip="Name")
        self.transport = make(
            widgets.Dropdown, "wb-select", options=[*_TRANSPORTS.items()], value=draft.transport, tooltip="Transport"
        )
        self.command = private("json", line, "Command line", "npx -y some-server")
        self.url = private("json", draft.url, "URL", "https://example.com/mcp")
        self.env = private("map", [*draft.env.items()], "Variables")
        self.headers = private("map", [*draft.headers.items()], "Headers")
        local = box("wb-form", labelled("Command line", self.command), labelled("Variables", self.env))
        remote = box("wb-form", labelled("URL", self.url), labelled("Headers", self.headers))

        def follow(_: object = None) -> None:
            show(local, visible=self.transport.value == "stdio")
            show(remote, visible=self.transport.value != "stdio")

        self.transport.observe(follow, "value")
        follow()
        where = []
        if edited is None:
            self.agent, self.scope = destination_pickers(self._session)
            where = [labelled("For", self.agent, self.scope)]
        self.status = text("wb-muted", tag("span", "", _HINT))
        self.widget.children = [
            text("", tag("b", "", f"Edit {edited.name}" if edited else "Add a server")),
            *where,
            labelled("Name", self.name),
            labelled("Transport", self.transport),
            local,
            remote,
            self.status,
            box(
                "wb-mcp-buttons",
                *([] if self._session.workbench.can("remote") else [button("Verify", guard(self._verify))]),
                button("Review", guard(self._review), "wb-primary"),
                button("Cancel", guard(self._on_close)),
            ),
        ]

    def _draft(self) -> Draft:
        name, transport = self.name.value.strip(), self.transport.value
        if transport != "stdio":
            return Draft(name, transport, url=self.url.content, headers=dict(self.headers.content))
        command, *args = split_command(self.command.content) or [""]
        return Draft(name, "stdio", command, args, dict(self.env.content), self._cwd)

    def _verify(self) -> None:
        draft, edited, status = self._draft(), self._edited, self.status
        launch = self._feature.draft_launch(
            edited.agent if edited else self.agent.value, draft, edited.id if edited else None
        )

        def done(result: ServerTest) -> None:
            said = "It answers." if result.state == "ok" else "It did not answer; the result below says why."
            status.value = tag("span", "", f"{said} Nothing has been written.")

        self._tests.verify(launch, done)

    def _review(self) -> None:
        draft = to_builtins(self._draft())
        if self._edited:
            request = Perform("mcp", "edit", {"server": self._edited.id, "draft": draft, "seen": self._seen})
        else:
            request = Perform("mcp", "add", {"agent": self.agent.value, "scope": self.scope.value, "draft": draft})
        self._session.emit("review", self._session.workbench.change([request]), "Save" if self._edited else "Add")
