"""Spread a large read over worker processes."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import BinaryIO, cast

import msgspec

from workbench.errors import WorkbenchError
from workbench.spend.worker import Result, Task, read_log, receive, send

__all__ = ["read_all"]

Batch = tuple[list[Task], list[Result]]

# Below this, starting a process takes longer than reading.
PARALLEL_FROM_BYTES = 64_000_000
_BATCH_BYTES = 24_000_000
# Opening a file costs about as much as reading this much of one.
_BYTES_PER_FILE = 50_000
_MAX_WORKERS = 8


def read_all(work: list[tuple[Task, int]], meanwhile: Callable[[], object]) -> Generator[Batch, None, None]:
    """Read tasks, each given with the bytes to expect. `meanwhile` runs while workers start."""
    batches: list[list[Task]] = [[]]
    filled = total = 0
    for task, size in sorted(work, key=lambda each: -each[1]):
        if filled >= _BATCH_BYTES:
            batches.append([])
            filled = 0
        batches[-1].append(task)
        filled, total = filled + size + _BYTES_PER_FILE, total + size + _BYTES_PER_FILE
    if total < PARALLEL_FROM_BYTES:
        return ((batch, [read_log(task) for task in batch]) for batch in batches)
    return _in_workers(batches, meanwhile)


def _in_workers(batches: list[list[Task]], meanwhile: Callable[[], object]) -> Generator[Batch, None, None]:
    """Plain subprocesses: `multiprocessing` would run the caller's main script again in each of them."""
    waiting: SimpleQueue[list[Task]] = SimpleQueue()
    done: SimpleQueue[Batch | None] = SimpleQueue()
    for batch in batches:
        waiting.put(batch)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    command = [sys.executable, "-P", "-m", "workbench.spend.worker"]
    workers = [
        # In a session of its own, a worker does not get the Ctrl+C that is meant for us.
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)  # noqa: S603
        for _ in range(min(cores, _MAX_WORKERS, len(batches)))
    ]
    feeders = [threading.Thread(target=_feed, args=(worker, waiting, done), daemon=True) for worker in workers]
    try:
        for feeder in feeders:
            feeder.start()
        meanwhile()
        for _ in batches:
            if (finished := done.get()) is None:
                raise WorkbenchError(
                    "A process that was reading logs was ended. What it had finished is kept; try again."
                )
            yield finished
    finally:
        for worker in workers:
            worker.kill()
        for feeder in feeders:
            feeder.join()


def _feed(worker: "subprocess.Popen[bytes]", waiting: SimpleQueue[list[Task]], done: SimpleQueue[Batch | None]) -> None:
    requests, replies = cast("BinaryIO", worker.stdin), cast("BinaryIO", worker.stdout)
    try:
        with worker, suppress(Empty):
            while True:
                batch = waiting.get_nowait()
                send(requests, batch)
                done.put((batch, msgspec.msgpack.decode(receive(replies), type=list[Result])))
    except (OSError, msgspec.DecodeError):
        done.put(None)
