"""A process, told from a later one that got the same id."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

import psutil
from msgspec import Meta, Struct

__all__ = ["Holder"]

# Less than one tick of the kernel's clock.
_SAME_START_SECONDS = 0.005


class Holder(Struct, frozen=True):
    """`realm` is where the id means something: a machine, and on Linux a namespace."""

    pid: Annotated[int, Meta(ge=1, lt=2**32)]
    started: float
    realm: str

    @classmethod
    def of(cls, pid: int | None = None) -> Self:
        process = psutil.Process(pid or os.getpid())
        return cls(process.pid, _start_of(process), _realm())

    def is_alive(self) -> bool:
        """One that cannot be seen from here counts as alive, so that its place is never given away twice."""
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
