"""Run a command under a lease."""

import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from workbench.errors import WorkbenchError
from workbench.files.masking import mask
from workbench.resources.board import POLL_SECONDS, Board, Ticket, positions
from workbench.shared.processes import stop_all

__all__ = ["LEASE_LOST", "run_leased"]

# As `timeout` and the shells have them.
LEASE_LOST = 124
_CANNOT_RUN = 126
_NOT_FOUND = 127
_SIGNALLED = 128

_STOPPING_SECONDS = 10
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_PASSED_ON = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")

Tell = Callable[[str], object]


def run_leased(
    board: Board, name: str, command: list[str], tell: Tell, *, minutes: float | None = None, keep_running: bool = False
) -> int:
    """Wait for a turn, run it, and give its exit status. It cannot renew, so by default it has the longest lease."""
    longest = board.declaration(name).longest
    if not (shutil.which(command[0]) or os.path.lexists(command[0])):
        tell(f"{command[0]}: no such command")
        return _NOT_FOUND
    grace = 0 if keep_running else _STOPPING_SECONDS + 2
    ticket = board.join(name, shlex.join(mask(command)), longest if minutes is None else minutes, grace=grace)
    try:
        ticket = _wait_for_turn(board, ticket, tell)
        with _passing_on_signals() as pass_on:
            try:
                child = _start(board, ticket, command)
            except OSError as error:
                tell(f"{command[0]}: {error.strerror}")
                return _CANNOT_RUN
            pass_on(child)
            if cause := _watch(board, ticket, child):
                outcome = "goes on without it" if keep_running else "is being stopped"
                tell(f"The lease on {ticket.resource} {cause}, and the command {outcome}.")
                if not keep_running:
                    _stop(child)
                    return LEASE_LOST
            status = child.wait()
        return status if status >= 0 else _SIGNALLED - status
    finally:
        # The lease ends with this process anyway, so a failure here must not hide the command's status.
        with suppress(WorkbenchError):
            board.release(ticket.id)


def _wait_for_turn(board: Board, ticket: Ticket, tell: Tell) -> Ticket:
    if not ticket.granted:
        tell(f"Waiting for {ticket.resource}: number {positions(board.tickets()).get(ticket.id, 1)} in line.")
    while not ticket.granted:
        time.sleep(POLL_SECONDS)
        if (latest := board.ticket(ticket.id)) is None:
            board.declaration(ticket.resource)
            raise WorkbenchError(f"It was taken out of the line for {ticket.resource}. The command was not run.")
        ticket = latest
    return ticket


def _start(board: Board, ticket: Ticket, command: list[str]) -> "subprocess.Popen[bytes]":
    """Start the command, which holds the lease too from before it runs, so killing only us frees no place."""
    sign_in = (lambda: board.share(ticket.id)) if os.name == "posix" else None
    try:
        child = subprocess.Popen(command, close_fds=False, preexec_fn=sign_in)  # noqa: S603, PLW1509 - no threads here
    except subprocess.SubprocessError:
        raise WorkbenchError(f"The lease on {ticket.resource} was lost. The command was not run.") from None
    if sign_in is None:
        with suppress(psutil.NoSuchProcess):
            board.share(ticket.id, child.pid)
    return child


def _watch(board: Board, ticket: Ticket, child: "subprocess.Popen[bytes]") -> str | None:
    """Wait for the command's end, or say how the lease was lost if that comes first."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(2 * POLL_SECONDS)
            return None
        try:
            latest = board.ticket(ticket.id)
        except WorkbenchError:
            latest = ticket
        if latest is None or latest.is_over(time.time()):
            return "ran out" if ticket.is_over(time.time()) else "was ended"


def _stop(child: "subprocess.Popen[bytes]") -> None:
    """Stop the command with all that it started, which may be what uses the resource."""
    with suppress(psutil.NoSuchProcess):
        head = psutil.Process(child.pid)
        stop_all([head, *head.children(recursive=True)], _STOPPING_SECONDS)
    child.wait()


@contextmanager
def _passing_on_signals() -> "Iterator[Callable[[subprocess.Popen[bytes]], None]]":
    """Pass signals on to the command that is given to the function yielded. Earlier ones are kept for it."""
    receivers: list[subprocess.Popen[bytes]] = []
    early: list[int] = []

    def handle(number: int, _: object) -> None:
        if not receivers:
            early.append(number)
        elif not (signal.Signals(number).name in _FROM_KEYBOARD and _has_terminal()):
            receivers[0].send_signal(number)

    def pass_on(child: "subprocess.Popen[bytes]") -> None:
        receivers.append(child)
        for number in early:
            child.send_signal(number)

    numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
    # One that is ignored, as under nohup, has to stay so for the command.
    before = {number: signal.signal(number, handle) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield pass_on
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _has_terminal() -> bool:
    """Say whether Ctrl-C reaches the command by itself. A second one often means "do not clean up"."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return os.name != "posix"
