"""Who holds what and who is next, shared by all processes through one file. There is no daemon."""

import os
import secrets
import socket
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Self

import msgspec
import psutil
from msgspec import Meta, Struct

from workbench.agents.facets.resources import Declaration
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask
from workbench.files.store import JsonStore
from workbench.files.workspace import Workspace
from workbench.resources.declarations import DECLARATIONS, FILE_NAME, find, key_of
from workbench.resources.found import BUILT_IN
from workbench.shared.safe_text import encodable

__all__ = ["POLL_SECONDS", "Board", "Holder", "Ticket", "positions"]

POLL_SECONDS = 0.1

# Less than one tick of the kernel's clock.
_SAME_START_SECONDS = 0.005
_LONGEST_LABEL = 120
# Seconds since 1970, within what a date can show.
_Moment = Annotated[float, Meta(ge=0, le=10**10)]


class Holder(Struct, frozen=True):
    """A process that has a ticket. `realm` is where the id means something: a machine, and on Linux a namespace."""

    pid: Annotated[int, Meta(ge=1, lt=2**32)]
    started: float
    realm: str

    @classmethod
    def of(cls, pid: int | None = None) -> Self:
        process = psutil.Process(pid or os.getpid())
        return cls(process.pid, _start_of(process), _realm())

    def is_alive(self) -> bool:
        """Say whether it runs. One that cannot be seen counts as alive, so its place is never given away twice."""
        if self.realm != _realm():
            return True
        try:
            process = psutil.Process(self.pid)
            is_same = abs(_start_of(process) - self.started) < _SAME_START_SECONDS
            return is_same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return True


def _start_of(process: psutil.Process) -> float:
    # Linux counts from booting, and the time of that moves whenever the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


def _realm() -> str:
    with suppress(OSError):
        return f"{socket.gethostname()} {Path('/proc/self/ns/pid').readlink()}"
    # Elsewhere there are no namespaces, and a laptop's name follows its network.
    return ""


class Ticket(Struct):
    """A place in the line, which becomes a lease once it is `granted`. It lasts while any of its holders lives."""

    id: str
    resource: str
    who: str
    folder: str
    holders: list[Holder]
    minutes: Annotated[float, Meta(gt=0)]
    asked: _Moment
    grace: float = 0
    """Seconds for which it keeps its place after its end, so that its work can be stopped first."""
    lapses: _Moment | None = None
    """When it is dropped unless its owner has come back for it."""
    granted: _Moment | None = None
    expires: _Moment | None = None

    def is_over(self, now: float) -> bool:
        return self.expires is not None and now >= self.expires

    def keeps_place(self, now: float) -> bool:
        return not self.is_over(now - self.grace) and now <= (self.lapses or now)

    def is_alive(self) -> bool:
        return any(holder.is_alive() for holder in self.holders)


class Board:
    """The tickets of all processes.

    Whoever looks first drops what has ended and grants what is due, under a lock that dies with its process.
    """

    def __init__(self, data: Path) -> None:
        self._declarations = data / FILE_NAME
        self._stored = JsonStore(data / "leases/leases.json", "tickets", list[Ticket])

    def declared(self) -> dict[str, Declaration]:
        return DECLARATIONS.read(self._declarations, Workspace())

    def declaration(self, name: str) -> Declaration:
        declared = self.declared()
        return declared.get(key_of(name)) or BUILT_IN.get(key_of(name)) or find(declared, name)

    def tickets(self, *, thorough: bool = True) -> list[Ticket]:
        """List the tickets. Unless `thorough`, a dead waiter stays until its turn, so polling a long line is cheap."""
        stored = self._stored.read()
        before = msgspec.json.encode(stored)
        if msgspec.json.encode(self._settled(stored, thorough=thorough)) == before:
            return stored
        with self._editing() as tickets:
            return tickets

    def ticket(self, ticket_id: str) -> Ticket | None:
        return next((ticket for ticket in self.tickets(thorough=False) if ticket.id == ticket_id), None)

    def join(
        self, name: str, who: str, minutes: float | None = None, *, grace: float = 0, patience: float | None = None
    ) -> Ticket:
        """Put this process at the end of the line."""
        minutes = _length(self.declaration(name), minutes)
        label, folder = encodable(mask(who))[:_LONGEST_LABEL], encodable(str(Path.cwd()))
        ticket = Ticket(secrets.token_hex(4), key_of(name), label, folder, [Holder.of()], minutes, 0)
        with self._editing() as tickets:
            ticket.asked, ticket.grace = time.time(), grace
            ticket.lapses = None if patience is None else ticket.asked + patience
            tickets.append(ticket)
        return ticket

    def claim(self, ticket_id: str, patience: float) -> Ticket:
        """Show that its owner is still there. A waiter has to do so again within `patience` seconds."""
        with self._editing() as tickets:
            ticket = _named(tickets, ticket_id)
            ticket.lapses = None if ticket.granted else time.time() + patience
        # Its turn may have come in that very step, and a lease that its owner knows of must not lapse.
        return self.claim(ticket_id, patience) if ticket.granted and ticket.lapses else ticket

    def share(self, ticket_id: str, pid: int | None = None) -> None:
        """Have the lease last while that process lives, too."""
        with self._editing() as tickets:
            _named(tickets, ticket_id).holders.append(Holder.of(pid))

    def renew(self, ticket_id: str, minutes: float | None = None) -> Ticket:
        """Have it last `minutes` from now, but in all no more than the longest lease. It is never shortened."""
        with self._editing() as tickets:
            ticket = _named(tickets, ticket_id)
            if ticket.granted is None or ticket.expires is None:
                raise WorkbenchError(f"{ticket_id} is still waiting, so there is no lease to renew.")
            declaration = self.declaration(ticket.resource)
            wanted = time.time() + 60 * _length(declaration, minutes)
            ticket.expires = max(ticket.expires, min(wanted, ticket.granted + 60 * declaration.longest))
            ticket.lapses = None
        return ticket

    def release(self, ticket_id: str) -> None:
        """Give up a ticket, as its owner does once the work is done."""
        with self._editing() as tickets:
            tickets[:] = [ticket for ticket in tickets if ticket.id != ticket_id]

    def end(self, ticket_id: str) -> Ticket:
        """End someone else's lease, or take a waiter out of the line."""
        with self._editing() as tickets:
            ticket, now = _named(tickets, ticket_id), time.time()
            if ticket.granted is None:
                tickets.remove(ticket)
            elif not ticket.is_over(now):
                ticket.expires = now
        return ticket

    def _settled(self, tickets: list[Ticket], *, thorough: bool = True) -> list[Ticket]:
        if not tickets:
            return []
        try:
            declared = BUILT_IN | self.declared()
        except FileError:
            # While the file is broken, nothing is granted and nobody loses their place.
            declared = None
        now = time.time()
        current = [ticket for ticket in tickets if ticket.keeps_place(now)]
        current = [ticket for ticket in current if not (thorough or ticket.granted) or ticket.is_alive()]
        held, kept = Counter(ticket.resource for ticket in current if ticket.granted), []
        for ticket in current:
            if not ticket.granted and declared is not None:
                declaration = declared.get(ticket.resource)
                is_due = declaration is not None and held[ticket.resource] < declaration.holders
                if declaration is None or (is_due and not ticket.is_alive()):
                    continue
                if is_due:
                    ticket.granted, ticket.expires = now, now + 60 * min(ticket.minutes, declaration.longest)
                    held[ticket.resource] += 1
            kept.append(ticket)
        return kept

    @contextmanager
    def _editing(self) -> Iterator[list[Ticket]]:
        with self._stored.editing() as tickets:
            tickets[:] = self._settled(tickets)
            yield tickets
            tickets[:] = self._settled(tickets, thorough=False)


def positions(tickets: list[Ticket]) -> dict[str, int]:
    """For each waiter's ticket, its place in its line, from 1."""
    lines: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
    return {ticket.id: next(lines[ticket.resource]) for ticket in tickets if not ticket.granted}


def _named(tickets: list[Ticket], ticket_id: str) -> Ticket:
    for ticket in tickets:
        if ticket.id == ticket_id:
            return ticket
    raise WorkbenchError(f"There is no ticket {ticket_id}: it ran out or was ended, or its resource was removed.")


def _length(declaration: Declaration, minutes: float | None) -> float:
    if minutes is not None and not 0 < minutes <= declaration.longest:
        raise WorkbenchError(f"A lease on this resource takes more than 0 and at most {declaration.longest} minutes.")
    return minutes or declaration.usual
