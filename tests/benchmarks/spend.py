"""Time the spend audit beside ccusage, on generated logs.

npm install --prefix DIR ccusage@20.0.24
python -m tests.benchmarks.spend SCRATCH --ccusage DIR/node_modules/@ccusage/ccusage-linux-x64/bin/ccusage
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.make_logs import Writer, write_home

ROUNDS = 7
# A kernel has pandas and the workbench loaded, but has not yet loaded the price list or anything about spend.
IN_KERNEL = """
import json, sys, time, pandas
from workbench import Workbench
wb, times = Workbench(sys.argv[1]), []
for line in ("", sys.stdin.read()):
    with open(sys.argv[2], "a") as log:
        log.write(line)
    start = time.perf_counter()
    wb.spend()
    times.append(time.perf_counter() - start)
print(json.dumps(times))
"""


def measured(command, home, stdin=""):
    """Seconds, the peak memory in MB of the largest process among it and its children, and its output."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env={"HOME": str(home)}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    process.stdin.write(stdin)
    process.stdin.close()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def prepared(scratch, megabytes):
    home = scratch / f"logs-{megabytes}"
    if not (home / "truth.json").exists():
        home.mkdir(parents=True)
        write_home(home, megabytes, seed=11)
    return home


def one_long_log(scratch):
    home = scratch / "one-long-log"
    if not home.exists():
        writer, common = Writer(home, 11), {"cwd": "/home/dev/work/repo", "sessionId": "long"}
        file = home / ".claude/projects/repo/long.jsonl"
        file.parent.mkdir(parents=True)
        with file.open("w") as log:
            while log.tell() < 700_000_000:
                log.writelines(
                    json.dumps(line) + "\n"
                    for line in writer.claude_request("2026-07-01T00:00:00Z", "claude-opus-4-6", common)
                )
    return home


def forget(home):
    shutil.rmtree(home / ".local", ignore_errors=True)


def spend(home, user):
    return measured([sys.executable, "-m", "workbench.cli", "spend", "--json", "--home", home], user)


def first_spend(home, user):
    forget(home)
    return spend(home, user)


def growth(seed):
    common = {"cwd": "/home/dev/work/repo00", "sessionId": "growing"}
    return "".join(
        json.dumps(line) + "\n"
        for line in Writer(Path(), seed).claude_request("2026-12-30T00:00:00Z", "claude-opus-4-6", common)
    )


def one_round(home, user, ccusage):
    log = max(home.glob(".claude/projects/*/*.jsonl"), key=lambda file: file.stat().st_size)
    size = log.stat().st_size
    figures = {"ccusage daily --json --offline": measured([ccusage, "daily", "--json", "--offline"], home)[:2]}
    *figures["first `workbench spend --json`"], output = first_spend(home, user)
    truth = json.loads((home / "truth.json").read_text())["totals"].values()
    assert all(json.loads(output)["totals"][name] == sum(each[name] for each in truth) for name in next(iter(truth)))
    try:
        with log.open("a") as grown:
            grown.write(growth(1))
        figures["`workbench spend --json` after one log grew"] = spend(home, user)[:2]
        forget(home)
        _, memory, output = measured([sys.executable, "-c", IN_KERNEL, home, log], user, growth(2))
    finally:
        os.truncate(log, size)
    first, again = json.loads(output)
    return figures | {"first `wb.spend()`": (first, memory), "`wb.spend()` after one log grew": (again, memory)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path, help="a folder for 3 GB of logs, kept between runs")
    parser.add_argument("--ccusage", required=True, help="its native binary")
    parser.add_argument("--mb", type=int, default=2000)
    options = parser.parse_args()
    small, large = (prepared(options.scratch, megabytes) for megabytes in (options.mb // 10, options.mb))
    long = one_long_log(options.scratch)
    user = options.scratch / "user"
    user.mkdir(exist_ok=True)

    # The first round only warms the page cache.
    rounds = [one_round(large, user, options.ccusage) for _ in range(ROUNDS + 1)][1:]
    results = {name: [each[name] for each in rounds] for name in rounds[0]}
    for name, home in {"first, on a tenth of the logs": small, "first, on one log of 700 MB": long}.items():
        results[name] = [first_spend(home, user)[:2] for _ in range(ROUNDS + 1)][1:]
    peer = median(seconds for seconds, _ in next(iter(results.values())))
    for name, runs in results.items():
        seconds = median(seconds for seconds, _ in runs)
        print(f"{name:48}{seconds:7.3f} s {peer / seconds:6.1f}x {max(memory for _, memory in runs):6.0f} MB")


if __name__ == "__main__":
    main()
