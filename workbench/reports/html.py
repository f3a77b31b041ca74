"""A report as one HTML file, which runs no script and loads nothing."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup, escape

from workbench.reports import svg
from workbench.reports.content import (
    MARK,
    Badge,
    Block,
    Cell,
    Chart,
    Code,
    Document,
    Heading,
    Points,
    Share,
    Table,
    Tile,
    Tiles,
)
from workbench.shared.markup import tag
from workbench.shared.safe_text import visible

__all__ = ["as_html"]

_PAGE = Markup("""<!doctype html>{mark}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · {subtitle}</title>
<style>
{style}</style>
</head>
<body>
<header><p class="maker">Agent Workbench</p><h1>{title}</h1><p>{subtitle}</p></header>
<nav>{links}</nav>
<main>
{sections}
</main>
</body>
</html>
""")
_LINE = Markup("\n")
_UNBROKEN_LENGTH = 14


def as_html(document: Document) -> str:
    links, sections = [], []
    for section in document.sections:
        anchor = section.title.lower().replace(" ", "-")
        links.append(_tag("a", section.title, href=f"#{anchor}"))
        sections.append(_tag("section", [_tag("h2", section.title), *map(_block, section.blocks)], id=anchor))
    page = _PAGE.format(
        mark=Markup(MARK),  # noqa: S704
        style=Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8")),  # noqa: S704
        title=visible(document.title),
        subtitle=visible(document.subtitle),
        links=_LINE.join(links),
        sections=_LINE.join(sections),
    )
    return str(page)


def _tag(name: str, content: str | Iterable[Markup], kind: str = "", **attributes: str) -> Markup:
    """Build an element from someone's text, or from elements that each get a line, so that reports can be diffed."""
    return tag(name, kind, visible(content) if isinstance(content, str) else _LINE.join(content), **attributes)


def _block(block: Block) -> Markup:
    match block:
        case Heading(text):
            return _tag("h3", text)
        case Points(items, to_tick):
            return _tag("ul", [_tag("li", item) for item in items], "tick" if to_tick else "")
        case Tiles(tiles):
            return _tag("div", map(_tile, tiles), "tiles")
        case Chart():
            return _chart(block)
        case Table():
            return _table(block)
    return _tag("p", block)


def _tile(tile: Tile) -> Markup:
    return _tag("div", [_tag("span", tile.label), _tag("b", tile.value), _tag("small", tile.detail)], tile.tone)


def _chart(chart: Chart) -> Markup:
    if not chart.series:
        return Markup()
    legend = [_tag("span", [svg.swatch(place), escape(visible(name))]) for place, (name, _) in enumerate(chart.series)]
    return _tag("figure", [_tag("figcaption", [_tag("b", chart.title), *legend]), svg.columns(chart)])


def _table(table: Table) -> Markup:
    if not table.rows:
        return _tag("p", table.empty, "quiet")
    kinds = ["figure" if place >= table.figures_from else "" for place in range(len(table.header))]
    head = _tag("tr", [_tag("th", title, kind) for title, kind in zip(table.header, kinds, strict=True)])
    body = [_tag("tr", [_cell(cell, kind) for cell, kind in zip(row, kinds, strict=True)]) for row in table.rows]
    layout = "-".join(table.header[:2]).lower().strip("-")
    return _tag("div", [_tag("table", [_tag("thead", [head]), _tag("tbody", body)], layout)], "table")


def _cell(cell: Cell, kind: str) -> Markup:
    if isinstance(cell, Share):
        return _tag("td", [svg.bar(cell.part)], "share")
    if isinstance(cell, Badge):
        return _tag("td", [_tag("span", cell.text, f"badge {cell.tone}".strip())])
    text = cell.text if isinstance(cell, Code) else cell
    content = [_tag("code", text)] if isinstance(cell, Code) else text
    return _tag("td", content, kind or ("whole" if len(text) <= _UNBROKEN_LENGTH else ""))
