"""What the agents used, and what it would cost at list prices."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from workbench import Workbench
from workbench.spend.models import Audit, Figure, ImportInfo, Query, Report
from workbench_widgets.background import Background
from workbench_widgets.background import Report as OnProgress
from workbench_widgets.chart import Chart
from workbench_widgets.markup import action, code, empty_state, fold, join, plural, tabs, tag
from workbench_widgets.page import Destination, Page, heading
from workbench_widgets.pages.spending import summary
from workbench_widgets.pages.spending.columns import REQUESTS, TABLES, columns_for
from workbench_widgets.pages.spending.tools import Tools
from workbench_widgets.parts import View, box, button, make, show
from workbench_widgets.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench_widgets.session import Session

__all__ = ["DESTINATIONS", "SpendingPage"]

_ABOUT = (
    "Each billed request in the agents' own logs is counted once, and kept after the agent deletes its log.",
    "Costs are an estimate at each day's list prices, not an invoice. A model without a price is never shown as free.",
    "Click a row, or a bar, to go down to its requests. Only counts and ids are stored, never a conversation's text.",
)
_CHARTS = {"Over time": "time", "Token mix": "tokens", "Calendar": "calendar", "Dearest conversations": "conversations"}


@dataclass(frozen=True)
class _Loaded:
    audit: Audit
    report: Report
    frame: "DataFrame"
    chart: dict[str, Any]
    imports: list[ImportInfo]
    names: dict[str, str]


class SpendingPage(Page):
    """Tiles, a chart, a table to drill through, and why the bill is what it is."""

    def __init__(self, owner: "Workbench | Session") -> None:
        super().__init__(owner)
        guard = self.session.guard
        self._chart_name, self._table_name = "Over time", "Day"
        self._where: dict[str, str] = {}
        header = View()
        header.draw(heading("Spending", "An estimate at list prices", _ABOUT))
        self.background = Background(self.session)
        self.tiles, self.total, self._explanation = View(), View(clear=guard(self._clear)), View()

        self.since = make(widgets.DatePicker, "wb-date", description="From")
        self.until = make(widgets.DatePicker, "wb-date", description="To")
        self.zone = make(
            widgets.Combobox,
            "wb-project",
            placeholder="This computer's time zone",
            continuous_update=False,
            tooltip="Time zone",
        )
        for control in (self.since, self.until, self.zone):
            control.observe(guard(lambda _: self._load(read_logs=False)), "value")
        filters = box("wb-fields", self.since, self.until, self.zone, button("Refresh", guard(self.refresh)))

        self.chart_tabs = View("wb-tabs", choose=guard(self._choose_chart))
        self.table_tabs = View("wb-tabs", choose=guard(self._choose_table))
        self.chart = Chart(guard(lambda day: self._drill({"day": str(day)[:10]})))
        self.table = Table(self.session)
        self.tools = Tools(self.session, lambda: (self._filters(), TABLES[self._table_name]), self.refresh)
        figures = (self.chart_tabs, self.chart.widget, self.table_tabs, self.table, self._explanation)
        self._figures = box("wb-form wb-hidden", filters, self.total, *figures)
        self.start(header, self.background.widget, self.tiles, self._figures, self.tools.widget)

    def refresh(self, _: object = None) -> None:
        self._load(read_logs=True)

    def leave(self) -> None:
        self.background.cancel()

    def _filters(self) -> dict[str, Any]:
        chosen = {"since": self.since.value, "until": self.until.value, "tz": self.zone.value.strip() or None}
        return chosen | self._where | {"fresh": False}

    def _load(self, *, read_logs: bool) -> None:
        workbench, filters, by, kind = (
            self.workbench,
            self._filters(),
            TABLES[self._table_name],
            _CHARTS[self._chart_name],
        )

        def work(on_progress: OnProgress) -> _Loaded:
            from workbench.spend.charts import chart

            spending, query = workbench.source.spending, Query.of(**filters)
            if read_logs:
                spending.refresh(on_progress)
            frame = workbench.spend(by, **filters) if by else workbench.usage(**filters)
            is_timed = by[:1] in (["day"], ["week"], ["month"], ["window"])
            return _Loaded(
                spending.audit(query),
                spending.report(query, ["model"]),
                frame[::-1] if is_timed else frame,
                chart(spending, kind, query),
                spending.imports(),
                {agent.id: agent.name for agent in workbench.source.agents()},
            )

        self.background.run("Reading the logs…" if read_logs else "Adding up…", work, self._show)

    def _show(self, loaded: _Loaded) -> None:
        short, report = self.session.short, loaded.report
        has_data = loaded.audit.first_day is not None or bool(self._where)
        show(self._figures, visible=has_data)
        self.tools.show([row["model"] for row in report.rows if row["cost_usd"]], loaded.imports)
        if not has_data:
            folders = join((code(short(each)) for each in self.workbench.source.spending.looked_in()), ", ")
            self.tiles.draw(
                empty_state("No usage was found.", join(["Looked in ", folders, "."]), *map(short, report.notes[1:-1]))
            )
            return
        if not self.zone.options:
            from zoneinfo import available_timezones

            self.zone.options = sorted(available_timezones())
        self.tiles.draw(summary.tiles(loaded.audit))
        self._draw_total(report)
        self.chart_tabs.draw(tabs("choose", dict.fromkeys(_CHARTS, 0), self._chart_name))
        self.table_tabs.draw(tabs("choose", dict.fromkeys(TABLES, 0), self._table_name))
        by = TABLES[self._table_name]
        drill = (lambda row: self._drill({group: row[group] for group in by})) if by else None
        self.table.show(loaded.frame, columns_for(self._table_name, [*loaded.frame.columns], short), drill)
        self._explanation.draw(summary.explanation(loaded.audit, lambda agent: loaded.names.get(agent, agent)))
        # The first chart is slow to arrive, so the figures do not wait for it.
        self.background.run("Drawing the chart…", lambda _: Chart.preload(), lambda _: self.chart.show(loaded.chart))

    def _draw_total(self, report: Report) -> None:
        totals, short = report.totals, self.session.short
        spent = summary.figure_text(Figure(totals["cost_usd"], totals["at_least"], totals["requests"]))
        others = [f" + {amount:,.2f} {unit}" for unit, amount in totals["other_units"].items()]
        beyond = (totals["unitemised"] or {}).get("cost_usd")
        chosen = [
            action("clear", group, "wb-tab", f"{group}: {short(value) or 'none'} ×", aria_pressed="true")
            for group, value in self._where.items()
        ]
        line = [tag("b", "", f"Total: {spent}", *others), f"for {plural(totals['requests'], 'request')}"]
        line += [f"· {summary.figure_text(Figure(beyond))} more in an agent's own running total"] if beyond else []
        notes = tag("ul", "", *(tag("li", "", short(note)) for note in report.notes))
        title = "Why “at least”, and other notes" if totals["at_least"] else "Notes"
        self.total.draw(join([tag("div", "wb-tabs wb-total", *line, *chosen), fold(title, notes)]))

    def _choose_chart(self, name: str) -> None:
        self._chart_name = name
        self._load(read_logs=False)

    def _choose_table(self, name: str) -> None:
        self._table_name = name
        self._load(read_logs=False)

    def _drill(self, where: dict[str, str]) -> None:
        """A period or a place opens into its conversations, and a conversation into its requests."""
        self._where |= where
        self._choose_table(REQUESTS if self._where.keys() & {"session", "subagent"} else "Conversation")

    def _clear(self, group: str) -> None:
        del self._where[group]
        self._choose_table(self._table_name if self._where else "Day")


DESTINATIONS = [Destination("spending", "Spending", "Audit", 10, SpendingPage, "spend")]
