"""Charts of spend."""

from collections import defaultdict
from datetime import date, timedelta
from pathlib import PurePath

from workbench.agents import BUILT_IN, facets_of, name_of
from workbench.agents.facets.usage import UsageReader
from workbench.errors import WorkbenchError
from workbench.shared.charts import GRID, PALETTE, Spec, figure, label
from workbench.shared.wording import money
from workbench.spend.records import Query
from workbench.spend.spending import Spending

__all__ = ["CHARTS", "chart"]

_DOLLARS = {"tickprefix": "$", "gridcolor": GRID, "zeroline": False, "automargin": True}
_CATEGORIES = {"type": "category", "automargin": True}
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
    return figure(*CHARTS[kind](spending, query))


def _shown_name(agent: str) -> str:
    return name_of(agent) if agent in BUILT_IN else agent


def _over_time(spending: Spending, query: Query) -> tuple[list[Spec], Spec]:
    by_agent = defaultdict(list)
    for row in spending.report(query, ["day", "agent"]).rows:
        by_agent[row["agent"]].append(row)
    # An agent keeps its colour in periods that others are absent from.
    logged = (agent for agent in facets_of(UsageReader) if agent in BUILT_IN)
    order = [*dict.fromkeys([*logged, *sorted(by_agent)])]
    traces = [
        {
            "type": "bar",
            "name": label(_shown_name(agent)),
            "x": [row["day"] for row in rows],
            "y": [row["cost_usd"] for row in rows],
            "customdata": [money(row["cost_usd"]) for row in rows],
            "hovertemplate": "%{customdata}",
            "marker": {"color": PALETTE[order.index(agent) % len(PALETTE)]},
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
            "y": [label(row["model"]) for row in rows],
            "x": [row[measure] for row in rows],
            "hovertemplate": "%{x:,}",
        }
        for measure, name in _TOKENS.items()
    ]
    return traces, {"xaxis": {"gridcolor": GRID, "automargin": True}, "yaxis": _CATEGORIES}


def _calendar(spending: Spending, query: Query) -> tuple[list[Spec], Spec]:
    """Draw a cell for each day from the first log to the last. A day between them without use cost nothing."""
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
        "text": [[f"{day}: {money(costs.get(day, 0))}" for day in row] for row in grid],
        "hovertemplate": "%{text}<extra></extra>",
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
    names = [(PurePath(projects[row["session"]]).name, _shown_name(row["agent"]), row["session"][-8:]) for row in rows]
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [label(f"{project} · {agent} · …{session}") for project, agent, session in names],
        "x": [row["cost_usd"] for row in rows],
        "customdata": [money(row["cost_usd"]) for row in rows],
        "hovertemplate": "%{customdata}<extra></extra>",
    }
    return [trace], {"xaxis": _DOLLARS, "yaxis": _CATEGORIES}


CHARTS = {"time": _over_time, "tokens": _token_mix, "calendar": _calendar, "conversations": _conversations}
