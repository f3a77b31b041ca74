"""Who holds what and who is next, shared by all processes through one file. There is no daemon."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from workbench.agents.resources import Declaration
from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.masking import mask
from workbench.files.workspace import Workspace
from workbench.resources.declarations import DECLARATIONS, FILE_NAME, find, key_of
from workbench.resources.holders import Holder

__all__ = ["POLL_SECONDS", "Board", "Ticket", "position_of"]

POLL_SECONDS = 0.1

_VERSION = 1
_LOCK_SECONDS = 30
_LONGEST_LABEL = 120


class Ticket(Struct):
    """A place in the line, which becomes a lease once it is `granted`. It lasts while any of its holders lives."""

    id: str
    resource: str
    who: str
    folder: str
    holders: list[Holder]
    minutes: float
    asked: float
    grace: float = 0
    """Seconds for which it keeps its place after its end, so that its work can be stopped first."""
    lapses: float | None = None
    """When it is dropped unless its owner has come back for it."""
    granted: float | None = None
    expires: float | None = None

    def is_over(self, now: float) -> bool:
        return self.expires is not None and now >= self.expires

    def is_alive(self) -> bool:
        return any(holder.is_alive() for holder in self.holders)


class _Versioned(Struct):
    version: int


class _Stored(_Versioned):
    tickets: list[Ticket]
    """In order of arrival."""


class Board:
    """Whoever looks first drops what has ended and grants what is due, under a lock that dies with its process."""

    def __init__(self, data: Path) -> None:
        self._declarations = data / FILE_NAME
        self._file = data / "leases/leases.json"

    def declared(self) -> dict[str, Declaration]:
        return DECLARATIONS.read(self._declarations, Workspace())

    def tickets(self, *, thorough: bool = True) -> list[Ticket]:
        """Unless `thorough`, a dead waiter stays until its turn: polling then costs little however long the line."""
        stored = self._read()
        before = msgspec.json.encode(stored)
        if msgspec.json.encode(self._settled(stored, thorough=thorough)) == before:
            return stored
        with self._editing() as tickets:
            return tickets

    def ticket(self, ticket_id: str) -> Ticket | None:
        return next((each for each in self.tickets(thorough=False) if each.id == ticket_id), None)

    def join(
        self, name: str, who: str, minutes: float | None = None, *, grace: float = 0, patience: float | None = None
    ) -> Ticket:
        """Put this process at the end of the line."""
        declaration = find(self.declared(), name)
        minutes = _length(declaration, minutes)
        ticket = Ticket(
            secrets.token_hex(4), key_of(name), mask(who)[:_LONGEST_LABEL], str(Path.cwd()), [Holder.of()], minutes, 0
        )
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
            declaration = find(self.declared(), ticket.resource)
            wanted = time.time() + 60 * _length(declaration, minutes)
            ticket.expires = max(ticket.expires, min(wanted, ticket.granted + 60 * declaration.longest))
            ticket.lapses = None
        return ticket

    def release(self, ticket_id: str) -> None:
        """By its owner, whose work is done."""
        with self._editing() as tickets:
            tickets[:] = [each for each in tickets if each.id != ticket_id]

    def end(self, ticket_id: str) -> Ticket:
        """By someone else: end a lease, or take a waiter out of the line."""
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
            declared = self.declared()
        except FileError:
            # While the file is broken, nothing is granted and nobody loses their place.
            declared = None
        now = time.time()
        current = [each for each in tickets if not each.is_over(now - each.grace) and now <= (each.lapses or now)]
        current = [each for each in current if not (thorough or each.granted) or each.is_alive()]
        held, kept = Counter(each.resource for each in current if each.granted), []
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

    def _read(self) -> list[Ticket]:
        if (text := disk.read_text(self._file)) is None:
            return []
        try:
            if msgspec.json.decode(text, type=_Versioned).version != _VERSION:
                raise FileError(self._file, "was written by a newer workbench")
            return msgspec.json.decode(text, type=_Stored).tickets
        except msgspec.DecodeError:
            raise FileError(self._file, "is damaged. Delete it once nothing holds a lease") from None

    @contextmanager
    def _editing(self) -> Iterator[list[Ticket]]:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = self._file.with_name("lock")
        try:
            with FileLock(lock).acquire(_LOCK_SECONDS, poll_interval=0.005):
                tickets = self._settled(self._read())
                yield tickets
                tickets[:] = self._settled(tickets, thorough=False)
                disk.write_whole(self._file, msgspec.json.encode(_Stored(_VERSION, tickets)))
        except Timeout:
            raise FileError(lock, "is held by a process that does not let go; it may be suspended") from None


def position_of(ticket: Ticket, tickets: list[Ticket]) -> int | None:
    line = [each.id for each in tickets if each.resource == ticket.resource and not each.granted]
    return line.index(ticket.id) + 1 if ticket.id in line else None


def _named(tickets: list[Ticket], ticket_id: str) -> Ticket:
    for ticket in tickets:
        if ticket.id == ticket_id:
            return ticket
    raise WorkbenchError(f"There is no ticket {ticket_id}: it ran out or was ended, or its resource was removed.")


def _length(declaration: Declaration, minutes: float | None) -> float:
    if minutes is not None and not 0 < minutes <= declaration.longest:
        raise WorkbenchError(f"A lease on this resource takes more than 0 and at most {declaration.longest} minutes.")
    return minutes or declaration.usual
