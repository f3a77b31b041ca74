"""Stop processes: ask first, then force."""

import time
from contextlib import suppress

import psutil

__all__ = ["is_alive", "stop_all"]

_POLL_SECONDS = 0.025


def stop_all(processes: list[psutil.Process], grace_seconds: float) -> list[psutil.Process]:
    """Ask each to stop, and force those that have not in time. Returns any that still run."""
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                stop(process)
        # Not `wait_procs`, for which a process runs until its parent has collected it.
        deadline = time.monotonic() + grace_seconds
        while (processes := [*filter(is_alive, processes)]) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    return processes


def is_alive(handle: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return handle.is_running() and handle.status() != psutil.STATUS_ZOMBIE
    return False
