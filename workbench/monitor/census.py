"""Who is on this computer, kept up to date cheaply: most processes are read once."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import psutil

from workbench.monitor.command_lines import Command, command_of

__all__ = ["Census", "Seen"]

# A new process is often a fork that has yet to become the program it will be.
_SETTLING_SECONDS = 5
_REREAD_EACH_TIME = 5


@dataclass(frozen=True, eq=False)
class Seen:
    """A process as it was last read. A new one is made whenever it has another parent or command line."""

    process: psutil.Process
    started: float
    parent: int
    words: list[str]
    command: Command


class Census:
    """Tracks all processes. An update reads what is new or young, what lost its parent, and a few others in turn."""

    def __init__(self) -> None:
        self.all: dict[int, Seen] = {}
        self.children: dict[int, list[Seen]] = {}
        self._unreadable: set[int] = set()
        self._young: set[int] = set()
        self._turn: list[int] = []

    def update(self, doubtful: set[int]) -> list[Seen]:
        """Read the processes that are due and the `doubtful` ones, and return those that are new or changed."""
        pids = set(psutil.pids())
        gone = self.all.keys() - pids
        for pid in gone:
            del self.all[pid]
        self._unreadable &= pids
        self._turn = self._turn or [*pids]
        in_turn, self._turn = self._turn[:_REREAD_EACH_TIME], self._turn[_REREAD_EACH_TIME:]
        bereft = {child.process.pid for pid in gone | doubtful for child in self.children.get(pid, ())}
        due = ((pids - self.all.keys() - self._unreadable) | self._young | bereft | doubtful | {*in_turn}) & pids
        before = {pid: self.all.get(pid) for pid in due}
        changed = [seen for pid in due if (seen := self._read(pid)) and seen is not before[pid]]
        settled = time.time() - _SETTLING_SECONDS
        self._young = {pid for pid in due if pid in self.all and self.all[pid].started > settled}
        if gone or changed or any(old and pid not in self.all for pid, old in before.items()):
            self.children = defaultdict(list)
            for seen in self.all.values():
                if self.parent_of(seen):
                    self.children[seen.parent].append(seen)
        return changed

    def parent_of(self, seen: Seen) -> Seen | None:
        """Find its parent. One that started after its child is another process with the same id."""
        parent = self.all.get(seen.parent)
        return parent if parent and parent is not seen and parent.started <= seen.started else None

    def _read(self, pid: int) -> Seen | None:
        old = self.all.pop(pid, None)
        try:
            process = psutil.Process(pid)
            with process.oneshot():
                if process.status() == psutil.STATUS_ZOMBIE:
                    raise psutil.ZombieProcess(pid)
                started, parent, words = process.create_time(), process.ppid(), []
                with suppress(psutil.AccessDenied):
                    words = process.cmdline()
                words = words or [process.name()]
        except (psutil.Error, OSError):
            self._unreadable.add(pid)
            return None
        if old and old.process == process:
            # The system's clock can be set, which moves every start time.
            started = old.started
        is_same = old and (old.started, old.parent, old.words) == (started, parent, words)
        self.all[pid] = old if old and is_same else Seen(process, started, parent, words, command_of(words))
        return self.all[pid]
