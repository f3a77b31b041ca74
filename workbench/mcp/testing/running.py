"""Run probes side by side on a loop of their own, so that it does not matter whether the caller has one."""

import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

import anyio

from workbench.mcp.testing.connecting import Answer, Probe

__all__ = ["run_apart", "run_probes"]

_AT_ONCE = 16
_POLL_SECONDS = 0.05

Result = TypeVar("Result")


def run_apart(work: Callable[[], Awaitable[Result]]) -> Result:
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(anyio.run, work).result()


def run_probes(
    probes: Sequence[Probe], on_answer: Callable[[int, Answer], None], report: Callable[[float, float], None]
) -> None:
    """Run probes, calling back in this thread. If a callback raises, or on an interrupt, every server is ended."""
    answers: SimpleQueue[tuple[int, Answer]] = SimpleQueue()
    stop = threading.Event()

    async def run_one(index: int, room: anyio.Semaphore) -> None:
        async with room:
            answers.put((index, await probes[index].run()))

    async def run_all() -> None:
        room = anyio.Semaphore(_AT_ONCE)
        async with anyio.create_task_group() as group:
            for index in range(len(probes)):
                group.start_soon(run_one, index, room)
            while not stop.is_set():  # noqa: ASYNC110 - it is set from another thread
                await anyio.sleep(_POLL_SECONDS)
            group.cancel_scope.cancel()

    with ThreadPoolExecutor(1) as thread:
        running, done = thread.submit(anyio.run, run_all), 0
        try:
            while done < len(probes) and not running.done():
                report(done, len(probes))
                with suppress(Empty):
                    on_answer(*answers.get(timeout=_POLL_SECONDS))
                    done += 1
        finally:
            stop.set()
        running.result()
