"""Test all on 10 slow-starting servers, and calls in large logs: `python -m tests.benchmarks.servers`.

Exits with 1 unless Test all takes under twice the slowest server's delay, the SDK's import included.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.mcp.stand_in_servers import configure, quick
from tests.sandbox import Sandbox
from workbench.mcp.call_counts import server_calls
from workbench.mcp.testing.service import McpTestingService

DELAYS = [2.1 + 0.1 * number for number in range(10)]
LOGS = 100
TURNS = 1000


def time_test_all(box):
    configure(box, **{f"s{n}": quick(box, f"s{n}", f"time.sleep({delay})") for n, delay in enumerate(DELAYS)})
    feature, ratios = box.wb.source.feature(McpTestingService), []
    for label in ("first", "again"):
        started = time.perf_counter()
        results = feature.test([each.id for each in feature.find(agent="claude-code")])
        seconds = time.perf_counter() - started
        assert [each.ok for each in results] == [True] * len(DELAYS)
        ratios.append(seconds / max(DELAYS))
        print(f"Test all, {label}: {seconds:.2f} s, {ratios[-1]:.2f} times the slowest ({max(DELAYS):.1f} s)")
    return max(ratios)


def time_calls(box):
    answer = json.dumps({"type": "user", "message": {"content": [{"type": "tool_result", "content": "text " * 1000}]}})
    for log in range(LOGS):
        names = ("Read" if turn % 10 else "mcp__s0__first" for turn in range(TURNS))
        blocks = ({"type": "tool_use", "id": f"{log}-{turn}", "name": name} for turn, name in enumerate(names))
        asks = (json.dumps({"type": "assistant", "message": {"content": [block]}}) for block in blocks)
        file = box.write(f"~/.claude/projects/shop/{log}.jsonl", "".join(f"{ask}\n{answer}\n" for ask in asks))
    for label in ("first", "again"):
        started = time.perf_counter()
        assert server_calls(box.wb.source) == {("claude-code", "s0"): LOGS * TURNS // 10}
        print(f"Calls in {file.stat().st_size * LOGS / 1e6:.0f} MB, {label}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder))
        ratio = time_test_all(sandbox)
        time_calls(sandbox)
    sys.exit(ratio >= 2)
