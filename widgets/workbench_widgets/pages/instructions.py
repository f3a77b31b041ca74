"""What an agent's first request carries, part by part."""

from typing import TYPE_CHECKING, Any

from workbench import Workbench, WorkbenchError
from workbench.change import Perform
from workbench.context.instructions.feature import InstructionsFeature
from workbench_widgets.background import Background
from workbench_widgets.file_box import FileBox
from workbench_widgets.markup import Markup, action, chip, empty_state, join, money, plural, tabs, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import View, box, show
from workbench_widgets.session import Session
from workbench_widgets.table import Column, Table

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["DESTINATIONS", "InstructionsPage"]

_COMPARE = "Side by side"
_ABOUT = (
    "These are the parts that an agent sends with every request from this folder, in its own order.",
    "Tokens are an offline estimate. The cost a month is at your last 30 days' use, cache included.",
    "Click a part to read or edit it. Files that exist but do not load come last, with the reason.",
)
_COLOURS = 6


class InstructionsPage(Page):
    """A share bar and a table for one agent, or all agents side by side."""

    def __init__(self, owner: Workbench | Session, agent: str | None = None) -> None:
        super().__init__(owner)
        guard = self.session.guard
        self._agent = agent
        self._names: dict[str, str] = {}
        self._frame: DataFrame | None = None
        self._opened: tuple[str, str] | None = None
        header = View()
        header.draw(heading("Instructions", "What each agent really loads", _ABOUT))
        self.tabs = View("wb-tabs", choose=guard(self._choose))
        self.background = Background(self.session)
        self.summary = View(create=guard(self._create), open=guard(lambda path: self._open({"path": path})))
        self.table = Table(self.session)
        self.count, self.reader = View(), View(private=True)
        self.editor = FileBox(self.session, self._on_text)
        self._table_box = box("wb-form", self.table)
        self.start(
            header,
            self.tabs,
            self.background.widget,
            self.summary,
            self._table_box,
            self.count,
            self.reader,
            self.editor.widget,
        )

    @property
    def _feature(self) -> InstructionsFeature:
        return self.workbench.source.feature(InstructionsFeature)

    def refresh(self, _: object = None) -> None:
        workbench = self.workbench
        self._names = self._feature.agents()

        def with_costs(frame: "DataFrame") -> None:
            self._show(frame)
            self.background.run("Reading the logs for costs…", costs, self._show)

        def costs(on_progress: Any) -> "DataFrame":
            workbench.source.spending.refresh(on_progress)
            return workbench.instructions()

        self.background.run("Counting tokens…", lambda _: workbench.instructions(cost=False), with_costs)

    def leave(self) -> None:
        self.background.cancel()

    def _choose(self, name: str) -> None:
        self._agent = next((agent for agent, each in self._names.items() if each == name), _COMPARE)
        self._opened = None
        if self._frame is not None:
            self._show(self._frame)

    def _show(self, frame: "DataFrame") -> None:
        self._frame = frame
        self._agent = self._agent or next(iter(self._names), _COMPARE)
        self.tabs.draw(
            tabs("choose", dict.fromkeys([*self._names.values(), _COMPARE], 0), self._names.get(self._agent, _COMPARE))
        )
        own = frame if self._agent == _COMPARE else frame[frame.agent == self._agent]
        show(self._table_box, visible=not own.empty)
        if own.empty:
            looked = "Looked for AGENTS.md and each agent's own files, in your home and around this folder."
            self.summary.draw(join([empty_state("No instruction file was found.", looked), self._creators()]))
        elif self._agent == _COMPARE:
            self._side_by_side(frame)
        else:
            self.summary.draw(join([self._share_bar(own[own.loaded]), self._creators()]))
            self.table.show(own, self._columns(), self._open)
        if self._opened is None or self._opened[1] not in [*own.path]:
            self._close()
        elif self._opened[1] not in self.session.draft and self._opened[1] not in self.session.invalid:
            self._open({"path": self._opened[1]})

    def _name(self, path: str) -> str:
        project = self.session.context.project
        return self.session.short(path.removeprefix(f"{project}/") if project else path)

    def _share_bar(self, loaded: "DataFrame") -> Markup:
        total, cost = int(loaded.tokens.sum()), loaded.usd_per_month.sum(min_count=1)
        segments = (
            action(
                "open",
                path,
                f"wb-share-{number % _COLOURS}",
                style=f"flex: {tokens}",
                title=f"{self._name(path)}: {tokens / total:.0%}",
            )
            for number, (path, tokens) in enumerate(zip(loaded.path, loaded.tokens, strict=True))
            if tokens
        )
        monthly = cost >= 0 and f", about {money(cost)} a month"
        line = tag("p", "", tag("b", "", f"About {plural(total, 'token')}"), " in every request", monthly or None)
        return join([line, tag("div", "wb-share", *segments)])

    def _creators(self) -> Markup:
        can_create = self._agent in self._names and self.workbench.can("write")
        places = self._feature.system_prompt_places(self._agent or "") if can_create else []
        return join(tag("p", "", action("create", file, "wb-button", f"Create {self._name(file)}")) for file in places)

    def _columns(self) -> list[Column]:
        def state(row: dict[str, Any]) -> object:
            word, tone = (
                ("cut", "warning")
                if row["loaded"] and row["lost_bytes"]
                else ("loaded", "success")
                if row["loaded"]
                else ("later" if row["later"] else "not loaded", "")
            )
            reason = isinstance(row["reason"], str) and tag(
                "span", "wb-muted wb-wrap", self.session.short(row["reason"])
            )
            return join([chip(word, tone), reason], " ")

        return [
            Column("path", "Part", lambda row: self._name(row["path"])),
            Column(
                "scope",
                "Source",
                lambda row: row["scope"] if row["kind"] == "instructions" else f"{row['scope']} {row['kind']}",
            ),
            Column("bytes", "Bytes", lambda row: f"{row['bytes']:,}", is_number=True),
            Column("tokens", "Tokens", lambda row: f"{row['tokens']:,}", is_number=True),
            Column(
                "usd_per_month",
                "A month",
                lambda row: money(usd) if (usd := row["usd_per_month"]) >= 0 else "",
                is_number=True,
            ),
            Column("loaded", "State", state),
        ]

    def _side_by_side(self, frame: "DataFrame") -> None:
        import pandas as pd

        tokens = (
            frame[frame.loaded]
            .pivot_table("tokens", "path", "agent", "sum", sort=False)
            .reindex(columns=[*self._names])
        )
        table = pd.concat([tokens.sum().to_frame("All parts").T, tokens]).rename_axis("path").reset_index()

        def column(agent: str) -> Column:
            return Column(
                agent, self._names[agent], lambda row: f"{row[agent]:,.0f}" if row[agent] >= 0 else "–", is_number=True
            )

        self.summary.draw(tag("p", "wb-muted", "Tokens of each part, for the agents that load it."))
        self.table.show(table, [Column("path", "Part", lambda row: self._name(row["path"])), *map(column, self._names)])

    def _open(self, row: dict[str, Any]) -> None:
        agent, path = self._opened = self._agent or "", row["path"]
        try:
            self.editor.open(path)
            self.reader.draw("")
        except WorkbenchError:
            # No file, or none that the editor may change.
            self.editor.open(None)
            sent = self._feature.text(agent, path)
            self.reader.draw(tag("div", "wb-diff", tag("pre", "", tag("div", "", sent))))
            self._on_text(sent)
        self.count.reveal(".wb-counted")

    def _close(self) -> None:
        self._opened = None
        self.editor.open(None)
        self.count.draw("")
        self.reader.draw("")

    def _on_text(self, text: str) -> None:
        if self._opened:
            agent, path = self._opened
            size = tag("span", "wb-muted", f"about {plural(self._feature.count(agent, text), 'token')} as written")
            self.count.draw(tag("h2", "wb-counted", self._name(path), " ", size))

    def _create(self, file: str) -> None:
        request = Perform("instructions", "create_system_prompt", {"agent": self._agent, "file": file})
        self.session.emit("review", self.workbench.change([request]), "Create")


DESTINATIONS = [Destination("instructions", "Instructions", "Context", 10, InstructionsPage, "instructions")]
