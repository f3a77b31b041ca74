"""Declarations and tickets as masked rows."""

import time
from datetime import UTC, datetime

from workbench.agents.resources import Declaration
from workbench.files.masking import mask
from workbench.resources.board import Ticket, position_of
from workbench.resources.models import Lease, Resource

__all__ = ["lease_of", "resources_of"]

_UNDECLARED = Declaration("No longer declared. Those who hold it may finish.", holders=0)


def resources_of(declared: dict[str, Declaration], tickets: list[Ticket], agent: str | None = None) -> list[Resource]:
    rows = []
    for name in dict.fromkeys([*declared, *(each.resource for each in tickets)]):
        each = declared.get(name, _UNDECLARED)
        granted = [bool(ticket.granted) for ticket in tickets if ticket.resource == name]
        held, waiting = (None, None) if agent else (granted.count(True), granted.count(False))
        rows.append(
            Resource(name, mask(each.description), each.holders, each.usual, each.longest, held, waiting, agent)
        )
    return rows


def lease_of(ticket: Ticket, tickets: list[Ticket]) -> Lease:
    return Lease(
        ticket=ticket.id,
        resource=ticket.resource,
        state="ending" if ticket.is_over(time.time()) else "holding" if ticket.granted else "waiting",
        who=ticket.who,
        folder=ticket.folder,
        pid=ticket.holders[-1].pid,
        since=_moment(ticket.granted or ticket.asked),
        expires=_moment(ticket.expires) if ticket.expires else None,
        position=position_of(ticket, tickets),
    )


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
