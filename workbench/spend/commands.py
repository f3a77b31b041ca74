"""Commands about spend, imports and prices."""

import gc
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from workbench.core.commands import Commands, add_command, answer, home_of, open_workbench, print_json, print_table, say

if TYPE_CHECKING:
    from workbench.spend.records import Report

__all__ = ["add_filters", "filters_of", "print_report", "register"]


# `--project` is every command's working folder, so that filter has another name here.
_FILTERS = {"agent": "agent", "model": "model", "project": "repository", "branch": "branch", "session": "session"}
_LOCAL_FILTERS = ("account", "effort")


def register(commands: Commands) -> None:
    spend = add_command(commands, "spend", _spend, "show tokens and estimated cost")
    groups = (
        "day, week, month, agent, model, project, branch, session, subagent, window, account, effort, version or "
        "pull_request; join several with commas"
    )
    spend.add_argument("--by", default="day", help=groups)
    spend.add_argument("--tz", help="the time zone of the days (default: this computer's)")
    add_filters(spend, *_LOCAL_FILTERS)
    spend.add_argument("--export", metavar="FILE", help="write a new .csv, .json or .parquet file instead")
    spend.add_argument("--reread", action="store_true", help="read all logs still on disk again; the rest is kept")

    add = add_command(commands, "import", _import, "add a CSV or spreadsheet export of a tool without readable logs")
    add.add_argument("agent", metavar="TOOL", help="the name to list it under, such as cursor or zide")
    add.add_argument("file", metavar="FILE")
    add.add_argument("--unit", help="of costs that name none, such as credits or EUR (default: USD)")
    add.add_argument("--tz", help="of times that name none (default: this computer's)")
    add.add_argument("--dates", choices=["day-first", "month-first"], help="for dates such as 01/02/2026")
    add.add_argument("--decimal", choices=[".", ","], help="for amounts such as 1,234")
    listing = add_command(commands, "imports", _imports, "list the imported exports")
    listing.add_argument("--forget", metavar="ID", help="take one out of the ledger")

    update = add_command(commands, "update-prices", _update, "download the latest list prices")
    choice = update.add_mutually_exclusive_group()
    choice.add_argument("--url", help="of a mirror (default: that of the makers of genai-prices)")
    choice.add_argument("--forget", action="store_true", help="go back to the installed prices")


def add_filters(parser: ArgumentParser, *names: str) -> None:
    """Add the options that narrow a report, which `filters_of` reads."""
    parser.add_argument("--since", metavar="DAY", help="the first day, as 2026-12-01")
    parser.add_argument("--until", metavar="DAY", help="the last day")
    for name in (*names, *_FILTERS.values()):
        parser.add_argument(f"--{name}", action="append", help=f"only this {name}; may be repeated")


def filters_of(options: Namespace, *names: str) -> dict[str, Any]:
    """Read those options as the filters of `Workbench.spend`."""
    filters = {name: name for name in ("since", "until", "tz", *names)} | _FILTERS
    return {group: getattr(options, name) for group, name in filters.items()}


def _money(row: dict[str, Any]) -> str:
    from workbench.spend.records import Figure

    others = [f"{amount:,.2f} {unit}" for unit, amount in row["other_units"].items()]
    dollars = Figure(row["cost_usd"], bool(row.get("at_least") or row["unpriced_requests"]), row["requests"])
    return " + ".join(others if others and dollars.usd is None else [dollars.in_words(), *others])


@contextmanager
def _one_short_run() -> Iterator[None]:
    """Collecting cycles, also at exit, and NumPy's idle threads would take a sixth of the time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_one_short_run()
def _spend(options: Namespace) -> None:
    from workbench.spend.log_notes import allowance_info
    from workbench.spend.records import Query
    from workbench.spend.stored_reports import quick_report

    by, filters = [group.strip() for group in options.by.split(",")], filters_of(options, *_LOCAL_FILTERS)
    query = Query.of(**filters, fresh=False)
    if options.export:
        workbench = open_workbench(options)
        workbench.source.spending.refresh(reread=options.reread)
        file = str(workbench.export(options.export, by, **filters, fresh=False))
        print_json({"file": file}) if options.json else say(f"Wrote {file}.")
        return
    report, allowances = quick_report(home_of(options), query, by, reread=options.reread)
    print_report(report, by, options)
    if not options.json:
        if options.project and not options.repository:
            say("Every project is counted; --repository picks one.")
        now = datetime.now().astimezone()
        for agent, allowance in ((agent, window) for agent, windows in allowances.items() for window in windows):
            say(f"Plan allowance of {agent}: {allowance_info(agent, allowance, now.timestamp()).in_words(now)}.")


def print_report(report: "Report", by: list[str], options: Namespace) -> None:
    from workbench.spend.records import MEASURES

    if options.json:
        print_json(report)
        return
    total = dict.fromkeys(by, "") | {by[0]: "total"} | report.totals
    rows = [
        [*(row[group] for group in by), *(f"{row[name]:,}" for name in MEASURES[:5]), _money(row)]
        for row in (*report.rows, total)
    ]
    print_table([*by, "requests", "input", "output", "cache read", "cache write", "cost"], rows, right_from=len(by))
    say("\n" + "\n".join(report.notes))


def _import(options: Namespace) -> None:
    day_first = options.dates and options.dates == "day-first"
    info = open_workbench(options).import_usage(
        options.file, options.agent, unit=options.unit, tz=options.tz, day_first=day_first, decimal=options.decimal
    )
    lines = [f"Imported {info.file} as {info.agent}; its id is {info.id}.", *info.notes]
    print_json(info) if options.json else say("\n".join(lines))


def _imports(options: Namespace) -> None:
    spending = open_workbench(options).source.spending
    if options.forget:
        spending.forget_import(options.forget)
    imports = spending.imports()
    rows = [[info.id, info.agent, info.file, f"{info.rows:,}"] for info in imports]
    print_json(imports) if options.json else print_table(["id", "tool", "file", "rows"], rows)


def _update(options: Namespace) -> None:
    workbench = open_workbench(options)
    if options.forget:
        workbench.forget_price_update()
        answer(options, None, "The installed prices are in use.")
    else:
        update = workbench.update_prices(options.url)
        answer(options, update, update.in_words())
