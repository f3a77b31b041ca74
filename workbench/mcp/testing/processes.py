"""What a server under test prints, and the processes that it starts."""

import os
import threading
import uuid
from contextlib import suppress
from typing import Self

import psutil

from workbench.shared.processes import is_alive, stop_all

__all__ = ["Family", "StderrTail"]

_MARK = "WORKBENCH_MCP_TEST"
_GRACE_SECONDS = 1
_ROUNDS = 3
_KEPT_BYTES = 16_384


class Family:
    """A server and all that it started. The SDK ends only a server that will not leave by itself.

    A member carries our mark in its environment, is in the server's session, or descends from a member.
    """

    def __init__(self) -> None:
        self.mark = {_MARK: uuid.uuid4().hex}
        self._strangers = set(psutil.pids())
        self._members: set[psutil.Process] = set()
        self._sessions: set[int] = set()

    def gather(self) -> list[psutil.Process]:
        """Give the living members. Call it while the server runs too: later, nothing says whose children they were."""
        for pid in sorted(set(psutil.pids()) - self._strangers):
            with suppress(psutil.Error, OSError):
                process, session = psutil.Process(pid), _session_of(pid)
                is_child = any(process.ppid() == member.pid and member.is_running() for member in self._members)
                if is_child or session in self._sessions or process.environ().get(_MARK) == self.mark[_MARK]:
                    self._members.add(process)
                    self._sessions |= {pid} & {session}
        return [member for member in self._members if is_alive(member)]

    def has_server(self) -> bool:
        """Whether the process that we started still runs."""
        return not set(psutil.Process().children()).isdisjoint(self.gather())

    def end(self) -> None:
        # Again, for whatever was started while the others were stopping.
        for _ in range(_ROUNDS):
            if not (alive := self.gather()):
                return
            stop_all(alive, _GRACE_SECONDS)


def _session_of(pid: int) -> int | None:
    return os.getsid(pid) if hasattr(os, "getsid") else None


class StderrTail:
    """A pipe that keeps the end of what is written to it, so that a flood fills neither memory nor the disk."""

    def __enter__(self) -> Self:
        reading, writing = os.pipe()
        self.file = os.fdopen(writing, "w")
        self._kept = b""
        self._reader = threading.Thread(target=self._read, args=[reading], daemon=True)
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def _read(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as pipe:
            while piece := pipe.read(65_536):
                self._kept = (self._kept + piece)[-_KEPT_BYTES:]

    def finish(self) -> str:
        self.file.close()
        self._reader.join(_GRACE_SECONDS)
        # A line that was cut could hold the end of a secret, which nothing would recognise.
        whole = self._kept if len(self._kept) < _KEPT_BYTES else self._kept.partition(b"\n")[2]
        return whole.decode(errors="replace")
