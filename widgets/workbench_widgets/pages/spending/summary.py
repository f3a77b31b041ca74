"""The Spending page's tiles, and its explanation of the bill."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from workbench.spend.models import AllowanceInfo, Audit, Comparison, Figure
from workbench_widgets.markup import Markup, chip, join, money, plural, tag

__all__ = ["explanation", "figure_text", "tiles"]

_TONES = {"available": "success", "rate-limited": "error"}
_DAY_MINUTES = 1440


def figure_text(figure: Figure) -> str:
    if figure.usd is None:
        return "unpriced" if figure.requests else "no data"
    return ("at least " if figure.at_least else "") + money(figure.usd)


def tiles(audit: Audit) -> Markup:
    def tile(title: str, figure: Figure, detail: str) -> Markup:
        is_floor = figure.at_least and figure.usd is not None
        amount = figure_text(Figure(figure.usd, requests=figure.requests))
        value = tag("span", "wb-amount", is_floor and tag("small", "wb-muted", "at least "), amount)
        return tag("div", "wb-tile", tag("span", "wb-muted", title), value, tag("span", "wb-key", detail))

    return tag(
        "div",
        "wb-tiles",
        tile("Today", audit.spent_today, plural(audit.spent_today.requests, "request")),
        tile("This month", audit.spent_this_month, plural(audit.spent_this_month.requests, "request")),
        tile("Projected month", audit.projected_month, "at this month's daily average"),
        tile("Saved by caching", audit.cache_savings, "in the days chosen below"),
    )


def explanation(audit: Audit, name_of: Callable[[str], str]) -> Markup:
    expiry = audit.cache_expiry
    items: list[tuple[str, object]] = [("Change", join(_change(audit.comparison), " "))] if audit.comparison else []
    if expiry.usd is not None:
        pauses = f"{plural(expiry.requests, 'request')} came after a pause longer than the cache lives"
        items.append(("Cache expiry", f"{pauses}. Sending their context again cost {money(expiry.usd)} extra."))
    for agent, (plan, spent) in audit.plans.items():
        text = f"You pay {money(plan)} a month for {name_of(agent)}. This month at list prices: {figure_text(spent)}."
        items.append(("Subscription", text))
    unknown = [name_of(each.agent) for each in audit.allowances if each.state == "unknown"]
    items += [
        ("Allowance", _allowance(each, name_of(each.agent))) for each in audit.allowances if each.state != "unknown"
    ]
    if unknown:
        items.append(("Allowance", join([chip("unknown"), f" The logs of {', '.join(unknown)} report none."])))
    rows = (tag("div", "wb-item", tag("b", "wb-term", title), tag("div", "wb-grow", body)) for title, body in items)
    return join([tag("h2", "", "Explain the bill"), tag("div", "wb-card", *rows)])


def _signed(usd: float) -> str:
    return ("+" if usd >= 0 else "−") + money(abs(usd))


def _change(change: Comparison) -> Iterator[str]:
    length = plural((change.until - change.since).days + 1, "day")
    yield f"{change.since} to {change.until}: {figure_text(change.now)}."
    yield f"The {length} before: {figure_text(change.before)}."
    if change.before.usd is not None and not change.is_before_covered:
        yield "The logs cover only part of that earlier period."
    if change.from_volume is not None and change.from_cost_per_request is not None:
        yield f"{_signed(change.from_volume)} comes from the number of requests,"
        yield f"and {_signed(change.from_cost_per_request)} from what each one cost."
    movers = [
        f"{(PurePath(name).name if kind == 'project' else name) or 'unknown'} {_signed(usd)}"
        for kind, name, usd in change.movers
    ]
    if movers:
        yield f"Largest moves: {', '.join(movers)}."


def _allowance(info: AllowanceInfo, name: str) -> Markup:
    minutes = info.window_minutes or 0
    window = (
        f"{minutes / _DAY_MINUTES:g}-day " if minutes >= _DAY_MINUTES else f"{minutes / 60:g}-hour " if minutes else ""
    )
    left = "has reset since it was last logged" if info.left_percent is None else f"has {info.left_percent:g}% left"
    resets = (
        f", and resets {info.resets_at.astimezone():%d %b %H:%M}" if info.resets_at and info.state != "reset" else ""
    )
    as_of = f" As of {info.as_of.astimezone():%d %b %H:%M}." if info.as_of else ""
    return join([chip(info.state, _TONES.get(info.state, "")), f" {name}'s {window}window {left}{resets}.{as_of}"])
