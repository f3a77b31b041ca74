"""The Spending page's actions: reprice, export and import."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import ipywidgets as widgets

from workbench import WorkbenchError
from workbench.shared.wording import plural
from workbench.spend.records import ImportInfo
from workbench_widgets.markup import Markup, action, join, tag
from workbench_widgets.parts import View, box, button, make, show, text
from workbench_widgets.session import Session

__all__ = ["Tools"]

_DATES = [("Dates as the file shows", ""), ("Day first", "day"), ("Month first", "month")]
_DECIMALS = [("Decimals as the file shows", ""), ("Decimal point", "."), ("Decimal comma", ",")]


class Tools:
    """The card that reprices, exports and imports. `selection` gives the page's filters and its table's groups."""

    def __init__(
        self, session: Session, selection: Callable[[], tuple[dict[str, Any], list[str]]], reload: Callable[[], object]
    ) -> None:
        self._session, self._selection, self._reload = session, selection, reload
        guard = session.guard
        self.model = make(
            widgets.Combobox, "wb-text", placeholder="Choose or type a model", continuous_update=False, tooltip="Model"
        )
        self.model.observe(guard(lambda _: self.reprice()), "value")
        self._repriced = text("wb-grow")
        exports = [button(kind, guard(lambda kind=kind: self._export(kind))) for kind in ("CSV", "JSON", "Parquet")]

        self.file = make(widgets.Text, "wb-text", placeholder="Path of a CSV or spreadsheet", tooltip="File to import")
        self.tool = make(widgets.Combobox, "wb-number", options=["cursor", "zide"], placeholder="Tool", tooltip="Tool")
        self._unit = make(
            widgets.Combobox, "wb-number", options=["USD", "credits", "EUR"], placeholder="USD", tooltip="Unit"
        )
        self._dates = make(widgets.Dropdown, options=_DATES, tooltip="Order of dates")
        self._decimal = make(widgets.Dropdown, options=_DECIMALS, tooltip="Decimal mark")
        self.imported = View(forget=guard(self._forget))
        fields = (self.file, self.tool, self._unit, self._dates, self._decimal, button("Import", guard(self._import)))
        self._import_row = _row("Import", box("wb-fields wb-grow", *fields, self.imported))
        rows = (
            _row("On another model", self.model, self._repriced),
            _row("Export the table", *exports),
            self._import_row,
        )
        self.widget = box("wb-card", *rows)

    def show(self, models: list[str], imports: list[ImportInfo]) -> None:
        self.model.options = models
        show(self._import_row, visible=self._session.workbench.can("write"))
        self.imported.draw(join(map(_import_lines, imports)))
        self.reprice()

    def reprice(self) -> None:
        model = self.model.value.strip()
        try:
            self.show_price(model and self._price_on(model))
        except WorkbenchError as error:
            self.show_price(tag("span", "wb-error", str(error)))

    def show_price(self, html: str) -> None:
        self._repriced.value = html

    def _price_on(self, model: str) -> Markup:
        figure = self._session.workbench.cost_on(model, **self._selection()[0])
        return join(["The same tokens would cost ", tag("b", "", figure.in_words()), "."])

    def _export(self, kind: str) -> None:
        filters, by = self._selection()
        name = f"spend by {by[0] if by else 'request'} {datetime.now().astimezone():%Y-%m-%d %H%M%S}.{kind.lower()}"
        file = self._session.workbench.export(name, by, **filters)
        self._session.emit("message", "success", f"Wrote {file}.")

    def _import(self) -> None:
        day_first = self._dates.value == "day" if self._dates.value else None
        options = {"unit": self._unit.value or None, "day_first": day_first, "decimal": self._decimal.value or None}
        zone = self._selection()[0]["tz"]
        info = self._session.workbench.import_usage(
            self.file.value.strip(), self.tool.value.strip(), tz=zone, **options
        )
        replaced = f", in place of {plural(sum(info.replaced.values()), 'earlier row')}" if info.replaced else ""
        self._session.emit("message", "success", f"Imported {plural(info.rows, 'row')} as {info.agent}{replaced}.")
        self._reload()

    def _forget(self, import_id: str) -> None:
        self._session.workbench.source.spending.forget_import(import_id)
        self._reload()


def _import_lines(info: ImportInfo) -> Markup:
    title = f"{info.file}: {plural(info.rows, 'row')} as {info.agent} "
    heading = tag("div", "", title, action("forget", info.id, "wb-link", "Forget"))
    return join([heading, tag("div", "wb-muted", " ".join(info.notes))])


def _row(title: str, *controls: widgets.Widget) -> widgets.Box:
    return box("wb-item", text("wb-term", tag("b", "", title)), *controls)
