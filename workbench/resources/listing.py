"""Declarations and tickets as masked rows."""

import time
from collections import Counter
from datetime import UTC, datetime

from msgspec import structs

from workbench.agents.facets.resources import Declaration
from workbench.files.masking import mask
from workbench.home import Home
from workbench.resources.board import Ticket
from workbench.resources.found import BUILT_IN, found_on
from workbench.resources.records import Lease, Resource

__all__ = ["lease_of", "resource_of", "resources_of"]

_UNDECLARED = Declaration("No longer declared. Those who hold it may finish.", holders=0)


def resources_of(home: Home, declared: dict[str, Declaration], tickets: list[Ticket]) -> list[Resource]:
    """List our resources: the declared, then those found on this computer, then any other that someone still has."""
    counts = Counter((ticket.resource, bool(ticket.granted)) for ticket in tickets)
    return [
        structs.replace(
            resource_of(name, declared.get(name) or BUILT_IN.get(name, _UNDECLARED)),
            held=counts[name, True],
            waiting=counts[name, False],
            found=name in BUILT_IN and name not in declared,
        )
        for name in dict.fromkeys([*declared, *found_on(home), *(ticket.resource for ticket in tickets)])
    ]


def resource_of(name: str, declared: Declaration, agent: str | None = None) -> Resource:
    return Resource(name, mask(declared.description), declared.holders, declared.usual, declared.longest, agent=agent)


def lease_of(ticket: Ticket, positions: dict[str, int]) -> Lease:
    return Lease(
        ticket=ticket.id,
        resource=ticket.resource,
        state="ending" if ticket.is_over(time.time()) else "holding" if ticket.granted else "waiting",
        who=ticket.who,
        folder=ticket.folder,
        pid=ticket.holders[-1].pid,
        since=_moment(ticket.granted or ticket.asked),
        expires=_moment(ticket.expires) if ticket.expires else None,
        position=positions.get(ticket.id),
    )


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
