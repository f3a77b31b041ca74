"""The top of the Spending page: its tiles, the plans' allowances, and the total."""

from collections.abc import Callable
from datetime import datetime

from workbench.shared.wording import money, plural
from workbench.spend.records import Audit, Figure, Report
from workbench_widgets.markup import Markup, action, chip, fold, join, tag

__all__ = ["amount_of", "tile", "tiles", "total"]

_TONES = {"available": "success", "rate-limited": "error"}
_FILTERS = {"session": "conversation", "project": "repository", "pull_request": "pull request"}
_SHOWN_PROBLEMS = 3


def amount_of(figure: Figure) -> Markup:
    """For a tile, with "at least" in small letters."""
    floor = figure.at_least and figure.usd is not None and tag("small", "wb-muted", "at least ")
    return join([floor, Figure(figure.usd, requests=figure.requests).in_words()])


def tile(title: str, amount: object, detail: object) -> Markup:
    parts = tag("span", "wb-muted", title), tag("span", "wb-amount", amount), tag("span", "wb-key", detail)
    return tag("div", "wb-tile", *parts)


def tiles(audit: Audit, name_of: Callable[[str], str], short: Callable[[str], str]) -> Markup:
    figures = (
        tile("Today", amount_of(audit.spent_today), plural(audit.spent_today.requests, "request")),
        tile("This month", amount_of(audit.spent_this_month), plural(audit.spent_this_month.requests, "request")),
        tile("Projected month", amount_of(audit.projected_month), "at the month's average"),
        tile("Saved by caching", amount_of(audit.cache_savings), "in the chosen days"),
    )
    now = datetime.now().astimezone()
    allowances = (
        tag(
            "p",
            "wb-allowance",
            chip(each.state, _TONES.get(each.state, "")),
            f"{name_of(each.agent)}: {each.in_words(now)}",
        )
        for each in audit.allowances
        if each.as_of
    )
    more = len(audit.problems) - _SHOWN_PROBLEMS
    problems = [*audit.problems[:_SHOWN_PROBLEMS], *[f"And {more:,} more; see the notes under the total"] * (more > 0)]
    warnings = (tag("p", "wb-note wb-warning", f"{short(each)}.") for each in problems)
    return join([tag("div", "wb-tiles wb-four", *figures), *allowances, *warnings])


def total(report: Report, where: dict[str, str], short: Callable[[str], str]) -> Markup:
    totals = report.totals
    spent = Figure(totals["cost_usd"], totals["at_least"], totals["requests"]).in_words()
    others = [f" + {amount:,.2f} {unit}" for unit, amount in totals["other_units"].items()]
    beyond = (totals["unitemised"] or {}).get("cost_usd")
    line = [tag("b", "", f"Total: {spent}", *others), f"for {plural(totals['requests'], 'request')}"]
    line += [f"· {money(beyond)} more in an agent's own running total"] if beyond else []
    for group, value in where.items():
        label = f"{_FILTERS.get(group, group)}: {short(value) or 'none'} ×"
        line.append(action("clear", group, "wb-tab", label, aria_pressed="true", title="Remove this filter"))
    notes = tag("ul", "", *(tag("li", "", short(note)) for note in report.notes))
    title = "Why “at least”, and other notes" if totals["at_least"] else "Notes"
    return join([tag("div", "wb-tabs wb-total", *line), fold(title, notes)])
