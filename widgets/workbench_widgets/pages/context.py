"""Which agent gets which instructions, skills, servers and plugins; and the other files beside them."""

from workbench import Workbench
from workbench.context.models import Shareable
from workbench.context.overview.feature import Cell, Grid, OtherFile, OverviewFeature
from workbench_widgets.findings import FindingList
from workbench_widgets.markup import Markup, action, chip, code, empty_state, fold, join, plural, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.parts import View
from workbench_widgets.session import Session

__all__ = ["DESTINATIONS", "ContextPage", "OtherFilesPage"]

_ABOUT = (
    "Each agent looks for instructions, skills, MCP servers and plugins in its own places.",
    "A cell counts how many of the distinct ones found here an agent gets. ✓ is all, – no way in, and ? unknown.",
    "Sharing makes one of them reach every agent, by the route that each one reads, as one change.",
)
_OTHER_ABOUT = (
    "Several agents share a folder named .agents, in your home and in each project.",
    "Its instructions, skills, servers and plugins have their own pages. This is the rest.",
    "Only names and sizes are read. Markdown files open in the editor.",
)
_OFFERS_OF_EACH_KIND = 30


class ContextPage(Page):
    """The grid, what could be shared, and what needs a look."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        session = self.session
        self.grid = View(
            go=session.guard(lambda page: session.emit("navigate", page)),
            share=session.guard(lambda given: session.emit("review", self.workbench.share(*given), "Share")),
        )
        self._findings = FindingList(session, linked=self.in_window)
        self.start(self.grid, self._findings)

    def refresh(self, _: object = None) -> None:
        grid = self.workbench.source.feature(OverviewFeature).grid()
        parts = [heading("Who gets what", "Instructions, skills, MCP servers and plugins, by agent", _ABOUT)]
        if grid.agents:
            parts += [self._table(grid), *self._offers(grid), tag("h2", "", "Needs a look")]
            parts += [] if grid.findings else [empty_state("Nothing does.")]
        else:
            parts.append(empty_state("No agent was found.", "The Overview says where they were looked for."))
        self.grid.draw(join(parts))
        self._findings.show(grid.findings, grid.agents)

    def _table(self, grid: Grid) -> Markup:
        cells = {(cell.agent, cell.kind): cell for cell in grid.cells}
        unchecked = {cell.agent for cell in grid.cells if not cell.checked}
        titles = (
            action("go", kind, "wb-link", title) if self.in_window else title for kind, title in grid.kinds.items()
        )
        head = tag("tr", "", tag("th", "", "Agent"), *(tag("th", "", title) for title in titles))
        rows = (
            tag(
                "tr",
                "",
                tag(
                    "td", "", name, " ", agent in unchecked and chip("not checked", title="From its documentation only")
                ),
                *(tag("td", "", _cell(cells[agent, kind])) for kind in grid.kinds),
            )
            for agent, name in grid.agents.items()
        )
        return tag(
            "div", "wb-table", tag("div", "wb-card", tag("table", "", tag("thead", "", head), tag("tbody", "", *rows)))
        )

    def _offers(self, grid: Grid) -> list[Markup]:
        def offer(kind: str, item: Shareable) -> Markup:
            lacking = tag("div", "wb-key", "Not in " + ", ".join(grid.agents.get(each, each) for each in item.missing))
            button = action("share", [kind, item.id], "wb-button", "Share with every agent")
            return tag("div", "wb-item", tag("div", "wb-grow", self.session.short(item.name), lacking), button)

        return [
            fold(
                f"{grid.kinds[kind]}: {len(items):,} could be shared",
                tag("div", "wb-card", *(offer(kind, item) for item in items[:_OFFERS_OF_EACH_KIND])),
                bool(items[_OFFERS_OF_EACH_KIND:])
                and tag("p", "wb-muted", f"The rest are on the {grid.kinds[kind]} page."),
            )
            for kind, items in grid.shareable.items()
            if items and self.workbench.can("write")
        ]


def _cell(cell: Cell) -> Markup:
    if cell.state != "counted":
        return tag("span", "wb-muted", "?" if cell.state == "unknown" else "–", title=cell.state, aria_label=cell.state)
    if not cell.total:
        return tag("span", "wb-muted", "none here")
    return chip(f"✓ {cell.total:,}", "success") if cell.got == cell.total else chip(f"{cell.got:,} of {cell.total:,}")


class OtherFilesPage(Page):
    """The rest of the `.agents` folders."""

    def __init__(self, owner: Workbench | Session) -> None:
        super().__init__(owner)
        self.view = View(open=self.session.guard(lambda file: self.session.emit("navigate", "editor", file)))
        self.start(self.view)

    def refresh(self, _: object = None) -> None:
        files = self.workbench.source.feature(OverviewFeature).other_files()
        nothing = empty_state("There is nothing else.", "Looked in .agents, in your home and in the project.")
        listing = tag("div", "wb-card", *map(self._item, files)) if files else nothing
        self.view.draw(join([heading("Other files", "The rest of the shared folders", _OTHER_ABOUT), listing]))

    def _item(self, file: OtherFile) -> Markup:
        size = "folder" if file.bytes is None else plural(file.bytes, "byte")
        body = tag(
            "div",
            "wb-grow",
            code(self.session.short(file.path)),
            tag("div", "wb-key", join([file.about or None, size], " · ")),
        )
        can_open = self.in_window and file.path.endswith(".md")
        return tag(
            "div", "wb-item", chip(file.scope), body, can_open and action("open", file.path, "wb-button", "Open file")
        )


DESTINATIONS = [
    Destination("context", "Who gets what", "Context", 0, ContextPage, "context"),
    Destination("other-files", "Other files", "Context", 90, OtherFilesPage, "context"),
]
