"""Charts of spend, as plain plotly specifications. They leave colours of text and paper to the page."""

from collections import defaultdict
from datetime import date, timedelta
from html import escape
from pathlib import PurePath
from typing import Any

from workbench.errors import WorkbenchError
from workbench.spend.models import Query
from workbench.spend.spending import Spending

__all__ = ["CHARTS", "chart"]

Spec = dict[str, Any]

_PALETTE = ["#4c78a8", "#f58518", "#54a24b", "#b279a2", "#e45756", "#72b7b2", "#eeca3b", "#9d755d", "#bab0ac"]
_GRID = "rgba(128,128,128,0.2)"
_DOLLARS = {"tickprefix": "$", "gridcolor": _GRID, "zeroline": False, "automargin": True}
_TOKENS = {
    "cache_read_tokens": "Cache reads",
    "cache_write_tokens": "Cache writes",
    "input_tokens": "Fresh input",
    "output_tokens": "Output",
}
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_CALENDAR_DAYS, _DEAREST = 371, 12


def chart(spending: Spending, kind: str, query: Query) -> Spec:
    if kind not in CHARTS:
        raise WorkbenchError(f"There is no chart {kind!r}. Choose from: {', '.join(CHARTS)}.")
    data, layout = CHARTS[kind](spending, query)
    common = {
        "template": {"layout": {"colorway": _PALETTE}},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#808080"},
        "height": 290,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "barmode": "stack",
    }
    return {"data": data, "layout": common | layout}


def _text(name: str) -> str:
    """Plotly reads some HTML in labels."""
    return escape(name, quote=False) or "unknown"


def _over_time(spending: Spending, query: Query) -> tuple[list[Spec], Spec]:
    by_agent = defaultdict(list)
    for row in spending.report(query, ["day", "agent"]).rows:
        by_agent[row["agent"]].append(row)
    traces = [
        {
            "type": "bar",
            "name": _text(agent),
            "x": [row["day"] for row in rows],
            "y": [row["cost_usd"] for row in rows],
            "hovertemplate": "$%{y:,.2f}",
        }
        for agent, rows in sorted(by_agent.items())
    ]
    days = {"type": "date", "automargin": True, "showgrid": False, "hoverformat": "%a %d %b %Y"}
    return traces, {"xaxis": days, "yaxis": _DOLLARS, "showlegend": True, "hovermode": "x"}


def _token_mix(spending: Spending, query: Query) -> tuple[list[Spec], Spec]:
    rows = spending.report(query, ["model"]).rows[:_DEAREST][::-1]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": [_text(row["model"]) for row in rows],
            "x": [row[measure] for row in rows],
            "hovertemplate": "%{x:,}",
        }
        for measure, name in _TOKENS.items()
    ]
    axes = {"xaxis": {"gridcolor": _GRID, "automargin": True}, "yaxis": {"type": "category", "automargin": True}}
    return traces, axes


def _calendar(spending: Spending, query: Query) -> tuple[list[Spec], Spec]:
    """Days before the first log and after the last have no cell; a day between them without use cost nothing."""
    costs = {date.fromisoformat(row["day"]): row["cost_usd"] for row in spending.report(query, ["day"]).rows}
    if not costs:
        return [], {}
    last = max(costs)
    first = max(min(costs), last - timedelta(_CALENDAR_DAYS))
    monday = first - timedelta(first.weekday())
    weeks = [monday + timedelta(weeks=number) for number in range((last - monday).days // 7 + 1)]
    grid = [[week + timedelta(weekday) for week in weeks] for weekday in range(7)]
    trace = {
        "type": "heatmap",
        "x": [*map(str, weeks)],
        "y": _WEEKDAYS,
        "z": [[costs.get(day, 0) if first <= day <= last else None for day in row] for row in grid],
        "text": [[*map(str, row)] for row in grid],
        "hovertemplate": "%{text}: $%{z:,.2f}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "rgba(128,128,128,0.12)"], [0.001, "rgba(76,120,168,0.25)"], [1, "rgb(31,110,212)"]],
        "colorbar": {"tickprefix": "$", "thickness": 10, "outlinewidth": 0},
        "zmin": 0,
        "xgap": 3,
        "ygap": 3,
    }
    bare = {"showgrid": False, "automargin": True, "ticks": ""}
    return [trace], {"xaxis": bare | {"type": "date"}, "yaxis": bare | {"autorange": "reversed"}}


def _conversations(spending: Spending, query: Query) -> tuple[list[Spec], Spec]:
    # A conversation that moved between repositories is named for the one where it cost most.
    projects = {row["session"]: row["project"] for row in spending.report(query, ["session", "project"]).rows[::-1]}
    rows = [row for row in spending.report(query, ["session", "agent"]).rows if row["session"]][:_DEAREST][::-1]
    labels = [f"{PurePath(projects[row['session']]).name} · {row['agent']} · …{row['session'][-8:]}" for row in rows]
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [*map(_text, labels)],
        "x": [row["cost_usd"] for row in rows],
        "hovertemplate": "$%{x:,.2f}<extra></extra>",
    }
    return [trace], {"xaxis": _DOLLARS, "yaxis": {"type": "category", "automargin": True}}


CHARTS = {"time": _over_time, "tokens": _token_mix, "calendar": _calendar, "conversations": _conversations}
