"""Commands that bring in usage exports."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, open_workbench, print_json, print_table, say

__all__ = ["register"]


def register(commands: Commands) -> None:
    add = add_command(commands, "import", _import, "add a CSV or spreadsheet export of a tool without readable logs")
    add.add_argument("agent", metavar="TOOL", help="the name to list it under, such as cursor or zide")
    add.add_argument("file", metavar="FILE")
    add.add_argument("--unit", help="of costs that name none, such as credits or EUR (default: USD)")
    add.add_argument("--tz", help="of times that name none (default: this computer's)")
    add.add_argument("--dates", choices=["day-first", "month-first"], help="for dates such as 01/02/2026")
    add.add_argument("--decimal", choices=[".", ","], help="for amounts such as 1,234")
    listing = add_command(commands, "imports", _imports, "list the imported exports")
    listing.add_argument("--forget", metavar="ID", help="take one out of the ledger")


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
