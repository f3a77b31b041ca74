"""Stand-ins for running agents, so that a demo has real processes to measure; and a few log lines."""

import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.errors import WorkbenchError
from workbench.home import Home

__all__ = ["start_workload", "write"]

_FOLDER = ".demo-workload"
_STAND_IN = """# A demo workload: it works in waves, holds some memory, and ends by itself.
import math, os, subprocess, sys, time

_, label, seconds, megabytes, *below = sys.argv
if below:
    child = subprocess.Popen([sys.executable, os.path.join(sys.path[0], below[0]), label, seconds, "20"])
held, end = b"x" * (int(megabytes) * 10**6), time.time() + float(seconds)
while (now := time.time()) < end and os.path.exists(sys.argv[0]):
    busy = 0.1 * (0.2 + 0.17 * math.sin(now / 4 + int(megabytes)))
    while time.time() < now + busy:
        pass
    time.sleep(0.1 - busy)
"""
_LOG = (
    ("DEBUG", "Loaded 3 instruction files"),
    ("INFO", 'MCP server "docs" connected in 412 ms'),
    ("WARN", "Hook PreToolUse took 2,300 ms"),
    ("ERROR", 'MCP server "issues": 401 for Authorization: Bearer dummy-token-123456'),
)


def write(home: Home, _projects: list[Path]) -> None:
    for name in ("claude", "codex", "dev-server"):
        write_file(home.path / _FOLDER / name, _STAND_IN)
    start = datetime.now(UTC) - timedelta(minutes=5)
    lines = (
        f"{start + timedelta(seconds=n):%Y-%m-%dT%H:%M:%SZ} [{level}] {text}\n" for n, (level, text) in enumerate(_LOG)
    )
    write_file(home.path / ".claude/debug/demo.txt", "".join(lines))


def start_workload(home: Home, seconds: float) -> None:
    if not home.is_demo:
        raise WorkbenchError("The demo workload runs only in a demo home.")
    for name, *rest in (("claude", "60", "dev-server"), ("codex", "35")):
        command = [sys.executable, str(home.path / _FOLDER / name), "demo-workload", str(seconds), *rest]
        process = subprocess.Popen(command, cwd=home.cwd, stdin=subprocess.DEVNULL)  # noqa: S603
        threading.Thread(target=process.wait, daemon=True).start()
