"""How the workbench's own kernel is doing: its actions, its loop, and a CPU profile."""

import asyncio
import marshal
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import disk
from workbench.monitor.records import ActionTime, Profile

__all__ = ["ACTIONS", "SLOW_MS", "LoopWatch", "profile"]

SLOW_MS = 50
_LATEST_CALLS = 200
_TICK_SECONDS = 0.2
_TOP_FUNCTIONS = 15
_LONGEST_PROFILE_SECONDS = 600


@dataclass
class _Tally:
    calls: int = 0
    slow_calls: int = 0
    total: float = 0
    worst: float = 0
    latest: deque[float] = field(default_factory=lambda: deque(maxlen=_LATEST_CALLS))

    @property
    def p95(self) -> float:
        return sorted(self.latest)[(len(self.latest) * 95 - 1) // 100]


class Actions:
    """Times the window's actions. It is always on, since a call costs only two readings of the clock."""

    def __init__(self) -> None:
        self._tallies: dict[str, _Tally] = {}

    @contextmanager
    def timed(self, action: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.add(action, (time.perf_counter() - start) * 1000)

    def add(self, action: str, milliseconds: float) -> None:
        tally = self._tallies.setdefault(action, _Tally())
        tally.calls += 1
        tally.slow_calls += milliseconds > SLOW_MS
        tally.total += milliseconds
        tally.worst = max(tally.worst, milliseconds)
        tally.latest.append(milliseconds)

    def times(self) -> list[ActionTime]:
        """Summarise each action, with the one that took the most time first."""
        return [
            ActionTime(name, tally.calls, tally.total, tally.p95, tally.worst, tally.slow_calls)
            for name, tally in sorted(self._tallies.items(), key=lambda item: -item[1].total)
        ]

    def reset(self) -> None:
        self._tallies = {}


ACTIONS = Actions()


class LoopWatch:
    """The loop's load, and how late it wakes. It stops by itself unless it is read again in time."""

    def __init__(self) -> None:
        self._until = self._lag = 0.0
        self._since: tuple[float, float] | None = None
        self._task: asyncio.Task[None] | None = None

    def read(self, next_read_seconds: float) -> tuple[float, float] | None:
        """Percent busy and the worst lag in ms since the last call. Call it on the loop."""
        now, used = time.monotonic(), time.thread_time()
        since, lag = self._since if now < self._until else None, self._lag
        self._since, self._lag, self._until = (now, used), 0, now + 3 * next_read_seconds
        if self._task is None or self._task.done():
            try:
                self._task = asyncio.get_running_loop().create_task(self._watch())
            except RuntimeError:
                return None
        return (100 * (used - since[1]) / (now - since[0]), lag * 1000) if since and now > since[0] else None

    async def _watch(self) -> None:
        while (start := time.monotonic()) < self._until:
            await asyncio.sleep(_TICK_SECONDS)
            self._lag = max(self._lag, time.monotonic() - start - _TICK_SECONDS)


async def profile(seconds: float, file: Path) -> Profile:
    """Record what the loop runs meanwhile, as a pstats file."""
    import cProfile

    if not 0 < seconds <= _LONGEST_PROFILE_SECONDS:
        raise WorkbenchError(f"A profile lasts up to {_LONGEST_PROFILE_SECONDS} seconds.")
    profiler = cProfile.Profile(time.process_time)
    try:
        profiler.enable()
    except ValueError:
        raise WorkbenchError("Another profiler is running in this kernel.") from None
    try:
        await asyncio.sleep(seconds)
    finally:
        profiler.disable()
    profiler.create_stats()
    disk.write_whole(file, marshal.dumps(profiler.stats))
    busiest = sorted(profiler.stats.items(), key=lambda item: -item[1][2])[:_TOP_FUNCTIONS]
    top = [
        (f"{name} ({Path(source).name}:{line})" if line else name, calls, float(own), float(total))
        for (source, line, name), (_, calls, own, total, _) in busiest
    ]
    return Profile(str(file), top)
