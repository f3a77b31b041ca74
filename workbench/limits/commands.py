"""The command for spending limits."""

import re
from argparse import ArgumentTypeError
from typing import Any

from workbench.core.commands import Commands, Invocation, add_command, print_json, print_table, say
from workbench.errors import WorkbenchError

__all__ = ["register"]

# Each limit's option, what it takes and its help. A test holds these to the profile's rules, which load slowly.
OPTIONS = {
    "cost_per_day": ("per-day", "USD", "for all agents together, by the local day"),
    "tokens_per_day": ("tokens-per-day", "N", "fresh input, cache writes and output"),
    "cost_per_conversation": ("per-conversation", "USD", "over one conversation's whole life"),
    "tokens_per_conversation": ("tokens-per-conversation", "N", "likewise, in tokens"),
    "max_cost": ("per-run", "USD", "ends a running turn"),
    "max_tokens": ("tokens-per-run", "N", "likewise, in tokens"),
    "max_turns": ("turns-per-run", "N", "likewise, in requests"),
    "max_minutes": ("minutes-per-run", "N", "likewise, in time"),
    "workflows": ("workflows", "N", "the most that may run in the Agents app"),
}
# A comma is taken only between thousands, so that 1,50 is never read as 150.
_AMOUNT = re.compile(r"\$?((?:\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d+)?|\.\d+)([km]?)")
_FACTORS = {"": 1, "k": 1000, "m": 1_000_000}


def register(commands: Commands) -> None:
    limits = add_command(commands, "limits", _limits, "show, set and enforce spending limits", writes=True)
    limits.add_argument("action", nargs="?", default="show", choices=["show", "set", "enforce", "release"])
    limits.add_argument("agent", nargs="?", metavar="AGENT", help="for enforce and release")
    for name, (option, takes, summary) in OPTIONS.items():
        limits.add_argument(f"--{option}", dest=name, metavar=takes, type=_amount, default=..., help=summary)
    limits.add_argument("--scope", default="user", choices=["user", "project"], help="a project can only lower yours")
    limits.epilog = "An amount is written as 20, 2.50, 500k or 2M; `none` is no limit."


def _amount(text: str) -> float | None:
    if text.strip().lower() == "none":
        return None
    if not (found := _AMOUNT.fullmatch(text.strip().lower())):
        raise ArgumentTypeError(f"{text!r} is not an amount such as 20, 2.50, 500k or none")
    number = round(float(found[1].replace(",", "")) * _FACTORS[found[2]], 9)
    return int(number) if number.is_integer() else number


def _limits(call: Invocation, *, action: str, agent: str | None, scope: str, **amounts: Any) -> None:
    given = {name: amount for name, amount in amounts.items() if amount is not ...}
    if bool(given) != (action == "set") or bool(agent) != (action in {"enforce", "release"}):
        raise WorkbenchError("Use: workbench limits [set --per-day USD ... | enforce AGENT | release AGENT]")
    if agent:
        change = call.workbench.enforce_limits if action == "enforce" else call.workbench.release_limits
        call.carry_out(change(agent))
    elif given:
        call.carry_out(call.workbench.set_limits(scope, **given))
    else:
        _show(call)


def _show(call: Invocation) -> None:
    from workbench.limits.records import amount, label

    standing = call.workbench.services.limits.standing()
    if call.json:
        print_json(standing)
        return

    def cell(name: str, value: float | None, otherwise: str = "") -> str:
        return otherwise if value is None else amount(name, value)

    rows = [
        [row.label, cell(row.name, row.limit, "No limit"), cell(row.name, row.used), cell(row.name, row.left)]
        for row in standing.limits
    ]
    print_table(["", "limit", "today", "left"], rows, right_from=1)
    say("")
    print_table(["agent", "enforcement", ""], [[row.agent, row.state, row.reason or ""] for row in standing.agents])
    if standing.stopped:
        say("")
        rows = [
            [
                f"{row.time.astimezone():%d %b %H:%M}",
                row.agent,
                row.session,
                label(row.name),
                amount(row.name, row.used),
            ]
            for row in standing.stopped
        ]
        print_table(["stopped", "agent", "conversation", "by", "at"], rows)
    for note in standing.notes:
        say(f"Note: {note}")
