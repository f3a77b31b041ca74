"""The command that lists instruction files."""

from workbench.core.commands import Commands, Invocation, add_command
from workbench.shared.wording import money

__all__ = ["register"]


def register(commands: Commands) -> None:
    listing = add_command(commands, "instructions", _instructions, "list what an agent loads, in order, with its size")
    listing.add_argument("--agent", help="default: every agent that is here")
    listing.add_argument("--cost", action="store_true", help="estimate each part's cost a month, from the ledger")


def _instructions(call: Invocation, *, agent: str | None, cost: bool) -> None:
    service = call.workbench.services.instructions
    parts = service.parts([agent] if agent else [*service.agents()], cost=cost)
    rows = [
        [
            part.agent,
            part.path,
            f"{part.tokens:,}",
            "yes" if part.loaded else "no",
            "" if part.usd_per_month is None else money(part.usd_per_month),
            part.reason or "",
        ]
        for part in parts
    ]
    call.table(parts, ["agent", "path", "~tokens", "loaded", "a month" if cost else "", ""], rows)
