"""Time `workbench report` on 150,000 generated requests.

python -m tests.benchmarks.report SCRATCH
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from tests.benchmarks.make_logs import Writer
from tests.benchmarks.spend import forget, measured

REQUESTS, ROUNDS, LIMIT_SECONDS = 150_000, 5, 3


def prepared(home):
    count = home / "requests.txt"
    if not count.exists():
        writer = Writer(home, 11)
        while writer.requests < REQUESTS:
            writer.session()
        count.write_text(str(writer.requests))
    return int(count.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    scratch = parser.parse_args().scratch.absolute()
    home, snapshot, out = scratch / "report-logs", scratch / "report.snapshot", scratch / "report.html"
    requests = prepared(home)

    def workbench(*arguments):
        command = [sys.executable, "-m", "workbench.cli", *arguments, "--home", home, "--project", home]
        return measured(command, home)[:2]

    def timed(name, rounds, *arguments):
        seconds, megabytes = zip(*(workbench("report", out, *arguments) for _ in range(rounds)), strict=True)
        assert f"{requests:,}" in out.read_text(encoding="utf-8")
        print(f"{name}: {median(seconds):.2f} s, {max(megabytes):.0f} MB")
        return median(seconds)

    print(f"{requests:,} requests")
    forget(home)
    timed("From logs never read before", 1)
    live = timed("From the ledger", ROUNDS)
    workbench("snapshot", snapshot)
    frozen = timed("From a snapshot", ROUNDS, "--snapshot", snapshot)
    return int(max(live, frozen) >= LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
