"""The command that lists instruction files."""

from argparse import Namespace

from workbench.core.commands import Commands, add_command, open_workbench, print_json, print_table

__all__ = ["register"]


def register(commands: Commands) -> None:
    listing = add_command(commands, "instructions", _instructions, "list what an agent loads, in order, with its size")
    listing.add_argument("--agent", help="default: every agent that is here")
    listing.add_argument("--cost", action="store_true", help="estimate each part's cost a month, from the ledger")


def _instructions(options: Namespace) -> None:

    feature = open_workbench(options).services.instructions
    parts = feature.parts([options.agent] if options.agent else [*feature.agents()], cost=options.cost)
    if options.json:
        print_json(parts)
        return
    rows = [
        [
            each.agent,
            each.path,
            f"{each.tokens:,}",
            "yes" if each.loaded else "no",
            "" if each.usd_per_month is None else f"${each.usd_per_month:,.2f}",
            each.reason or "",
        ]
        for each in parts
    ]
    print_table(["agent", "path", "~tokens", "loaded", "a month" if options.cost else "", ""], rows)
