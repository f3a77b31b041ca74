"""Time the spending guard as an agent runs it, with a long history and a log that has just grown.

python -m tests.benchmarks.guard SCRATCH [--mb 2000]

It adds a profile, a hook and one log to the generated home in SCRATCH, and takes them out again.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.make_logs import CLAUDE_MODELS, Writer
from tests.benchmarks.spend import forget, prepared
from workbench import Workbench

EARLIER_TODAY = 1000


def processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--mb", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=60)
    options = parser.parse_args()
    home = prepared(options.scratch.resolve(), options.mb)
    try:
        measure(home, options.rounds)
    finally:
        # The spend benchmark holds the same home to its true totals.
        shutil.rmtree(home / ".claude/projects/guard", ignore_errors=True)
        (home / ".claude/settings.json").unlink(missing_ok=True)
        forget(home)


def measure(home, rounds):
    wb, writer = Workbench(home), Writer(home, time.time_ns())
    wb.enforce_limits("claude-code").apply()
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    log = home / ".claude/projects/guard/live.jsonl"
    log.parent.mkdir(exist_ok=True)

    def grow(requests):
        now, common = datetime.now(UTC).isoformat(), {"cwd": str(home), "sessionId": "live"}
        with log.open("a") as file:
            for _ in range(requests):
                file.writelines(
                    json.dumps(line) + "\n" for line in writer.claude_request(now, CLAUDE_MODELS[0], common)
                )

    def prompt():
        event = json.dumps({"session_id": "live", "cwd": str(home)})
        start, used = time.perf_counter(), processor_seconds()
        done = subprocess.run(
            ["/bin/sh", "-c", command], input=event, env={}, capture_output=True, text=True, check=True
        )
        return (time.perf_counter() - start) * 1000, (processor_seconds() - used) * 1000, done.stdout

    grow(EARLIER_TODAY)
    for case, limit in (("no limit", None), ("under the limit", 1_000_000), ("refused", 0.01)):
        wb.set_limits(cost_per_day=limit, cost_per_conversation=limit).apply()
        times = []
        for _ in range(rounds):
            grow(5)
            *elapsed, printed = prompt()
            assert bool(printed) == (case == "refused")
            assert wb.enforcement().state[0] == "on"
            times.append(elapsed)
        for kind, each in zip(("elapsed", "processor"), zip(*times, strict=True), strict=True):
            print(f"{case:16} {kind:10} median {median(each):4.0f} ms, 95th {quantiles(each, n=20)[-1]:4.0f} ms")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
