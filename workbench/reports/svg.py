"""Charts as inline SVG."""

from itertools import count

from markupsafe import Markup

from workbench.reports.content import Chart
from workbench.shared.charts import PALETTE
from workbench.shared.markup import tag
from workbench.shared.safe_text import visible
from workbench.shared.wording import money

__all__ = ["bar", "columns", "swatch"]

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 900, 250, 58, 10, 26
_GRID_LINES, _DATES, _WIDEST_COLUMN, _DATE_WIDTH = 5, 7, 48, 80


def bar(part: float) -> Markup:
    shape = Markup('<svg class="bar" aria-hidden="true"><rect width="{:.1f}%" height="100%" rx="2"/></svg>')
    return shape.format(part * 100)


def swatch(number: int) -> Markup:
    shape = Markup(
        '<svg width="10" height="10" aria-hidden="true"><rect width="10" height="10" rx="2" fill="{}"/></svg>'
    )
    return shape.format(PALETTE[number])


def columns(chart: Chart) -> Markup:
    stacks = [[max(usd, 0) for usd in stack] for stack in zip(*(amounts for _, amounts in chart.series), strict=True)]
    tallest = min(max(map(sum, stacks), default=0), 1e15)
    steps = (factor * 10**power / 100 for power in count() for factor in (1, 2, 5))
    step = next(size for size in steps if size * _GRID_LINES >= tallest)
    lines = max(int(-(-tallest // step)), 1)
    floor, slot = _HEIGHT - _BOTTOM, (_WIDTH - _LEFT) / len(chart.labels)
    scale, width = (floor - _TOP) / (lines * step), min(slot * 0.78, _WIDEST_COLUMN)

    rule = Markup('<path d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">${4}</text>')
    shapes = [
        rule.format(_LEFT, floor - usd * scale, _WIDTH, _LEFT - 8, f"{usd:,.{0 if step >= 1 else 2}f}")
        for usd in (line * step for line in range(lines + 1))
    ]
    every = -(-len(chart.labels) // _DATES)
    for place, (label, stack) in enumerate(zip(chart.labels, stacks, strict=True)):
        middle, top = _LEFT + (place + 0.5) * slot, float(floor)
        if place % every == 0 and middle < _WIDTH - _DATE_WIDTH / 2:
            date = Markup('<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>')
            shapes.append(date.format(middle, _HEIGHT - 6, label))
        for (name, _), amount, colour in zip(chart.series, stack, PALETTE, strict=False):
            top -= amount * scale
            if amount:
                column = Markup('<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>')
                title = tag("title", "", f"{label}, {visible(name)}: {money(amount)}")
                shapes.append(column.format(middle - width / 2, top, width, amount * scale, colour, title))
    frame = Markup('<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">\n{}\n</svg>')
    return frame.format(_WIDTH, _HEIGHT, chart.title, Markup("\n").join(shapes))
