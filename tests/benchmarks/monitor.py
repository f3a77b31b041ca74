"""What sampling costs with 500 processes on the machine, its memory over 10,000 samples, and opening a 1 GB log."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.monitor.workloads import Workloads
from tests.sandbox import Sandbox

PROCESSES, AGENTS, INTERVAL = 500, 5, 2


def measure(box, work):
    servers = [work.program(f"server{number}.py") for number in range(3)]
    box.write(
        "~/.claude.json", {"mcpServers": {s.stem: {"command": sys.executable, "args": [str(s)]} for s in servers}}
    )
    for _ in range(AGENTS):
        work.start(work.program("claude", starts=[*servers, work.program("dev.py")]), total=5)
    monitor = box.wb.monitor
    start = time.perf_counter()
    watched = len(monitor.sample()[1])
    print(
        f"{len(psutil.pids())} processes, {watched} of them agents'. First sample: {time.perf_counter() - start:.2f} s"
    )

    start = time.process_time()
    for _ in range(15):
        time.sleep(INTERVAL)
        monitor.sample()
    print(f"Every {INTERVAL} s: {100 * (time.process_time() - start) / (15 * INTERVAL):.2f}% of one core")

    for number in range(1, 10_001):
        monitor.sample()
        if number in {1000, 5000, 10_000}:
            gc.collect()
            print(f"After {number:,} samples: {psutil.Process().memory_info().rss / 1e6:.1f} MB")

    line = b"2026-05-01T10:00:00+02:00 INFO [agent] a line of the usual length, about a request that went well\n"
    with box.write("~/.local/share/zed/logs/Zed.log", "").open("ab") as log:
        log.writelines(line * (10**6 // len(line)) for _ in range(1000))
    start = time.perf_counter()
    print(f"A 1 GB log: {len(monitor.logs.lines()):,} lines in {time.perf_counter() - start:.2f} s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        work = Workloads(box := Sandbox(Path(folder)))
        idle = [subprocess.Popen(["sleep", "900"]) for _ in range(PROCESSES - 5 * AGENTS - len(psutil.pids()))]
        try:
            measure(box, work)
        finally:
            work.stop()
            for process in idle:
                process.kill()
                process.wait()


if __name__ == "__main__":
    main()
