"""One conversation: its figures, chart, minimap and transcript."""

import re
from collections.abc import Callable
from typing import Any

from workbench.conversations.records import PAGE_STEPS, Conversation, ConversationOutline, TranscriptPage
from workbench_widgets.background import Background
from workbench_widgets.chart import Chart
from workbench_widgets.markup import action, code, empty_state, join, tag
from workbench_widgets.pages.conversations import drawing
from workbench_widgets.parts import View, box, show
from workbench_widgets.session import Session
from workbench_widgets.transcript import transcript

__all__ = ["Detail"]


class Detail:
    """The view of one conversation. It shows a page of text at once, and later what takes reading the whole log."""

    row: Conversation

    def __init__(self, session: Session, background: Background, **handlers: Callable[[Any], object]) -> None:
        guard = session.guard
        self._session, self._background = session, background
        self._parent: Conversation | None = None
        self._agent_name = ""
        self._outline: ConversationOutline | None = None
        self._left_at: dict[tuple[str, str], int] = {}
        self.head = View("", private=True, export=guard(self._export), **handlers)
        self.chart = Chart()
        self.text = View(private=True, start=guard(self._turn_to), jump=guard(lambda number: self._turn_to(0, number)))
        self.widget = box("wb-form wb-hidden", self.head, self.chart.widget, self.text)

    def open(self, row: Conversation, parent: Conversation | None, agent_name: str, message: int | None) -> None:
        self.row, self._parent, self._agent_name, self._outline = row, parent, agent_name, None
        self._style = self._session.workbench.services.profile.interface()
        self._draw_head()
        self.text.draw("")
        show(self.chart.widget, visible=False)
        self.head.reveal(".wb-conversation-head")
        self._turn_to(self._left_at.get((row.agent, row.id), 0) if self._style["keep_scroll"] else 0, message)

    def _turn_to(self, start: int, message: int | None = None) -> None:
        service, row, is_turning = self._session.workbench.services.conversations, self.row, bool(self.text.html)

        def arrive(page: TranscriptPage) -> None:
            self._page, self._left_at[row.agent, row.id] = page, page.start
            self._draw_text()
            if message or is_turning:
                self.text.reveal(f'.wb-reading [data-message="{message}"]' if message else ".wb-reading")
            self._read_outline()

        self._background.run("Reading the log…", lambda _: service.transcript(row, start, message=message), arrive)

    def _read_outline(self) -> None:
        if self._outline is None:
            service, row = self._session.workbench.services.conversations, self.row
            self._background.run("Reading the rest…", lambda _: service.outline(row), self._show_outline)

    def _show_outline(self, outline: ConversationOutline) -> None:
        from workbench.conversations.requests import chart

        self._outline = outline
        self._draw_head()
        self._draw_text()
        if outline.requests:
            show(self.chart.widget, visible=True)
            self.chart.show(chart(outline))

    def _draw_head(self) -> None:
        row, outline = self.row, self._outline
        facts = (self._agent_name, self._session.short(row.project), row.branch, row.model, row.id)
        command = self._session.workbench.services.conversations.resume_command(row)
        bar = (
            action("back", None, "wb-button", "← All conversations"),
            tag("span", "wb-grow"),
            bool(row.log) and action("export", None, "wb-button", "Export as Markdown"),
        )
        parts = [
            tag("div", "wb-tabs wb-conversation-head", *bar),
            tag("h1", "", drawing.title_of(row)),
            tag("p", "wb-muted", " · ".join(filter(None, facts))),
            drawing.lineage(row, self._parent, outline.forked_at if outline else None),
            command and tag("p", "wb-resume", tag("span", "wb-muted", "Resume with "), code(command)),
            drawing.tiles(row, outline),
        ]
        self.head.draw(join(parts))

    def _draw_text(self) -> None:
        page, outline = self._page, self._outline
        if not page.steps:
            gone = "Its log is gone, or is of a kind whose text cannot be read. The ledger keeps its figures."
            self.text.draw(empty_state("No transcript.", "Its log holds no messages." if self.row.log else gone))
            return
        steps = tag("div", "wb-card wb-grow", transcript(page.steps, self._style), data_own_folds="")
        reading = tag("div", "wb-reading", steps, outline and drawing.minimap(outline, page))
        self.text.draw(join([reading, drawing.page_turner(page, PAGE_STEPS, outline.steps if outline else None)]))

    def _export(self, _: object) -> None:
        service, row = self._session.workbench.services.conversations, self.row
        name = re.sub(r"[^\w.-]", "-", f"{row.agent}-{row.id}.md")

        def save(text: str) -> None:
            self.head.download(name, text.encode(errors="replace"))
            self._read_outline()

        self._background.run("Exporting…", lambda _: service.markdown(row), save)
