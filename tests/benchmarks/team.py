"""100 snapshots of 20 million requests: `python -m tests.benchmarks.team`. Exits with 1 at 10 s or 2 GB.

Each case is a new `workbench team` process, timed from start to exit, with its peak resident memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SNAPSHOTS, REQUESTS = 100, 200_000
LIMIT_SECONDS, LIMIT_BYTES = 10, 2 * 10**9
SHARES = {"a twentieth shared": 0.05, "each snapshot nine tenths an earlier one": 0.9}


def build(folder, share):
    """Snapshots come in pairs with `share` of their requests in common. Gives the number of distinct requests."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
    from msgspec import structs

    from workbench import Workbench
    from workbench.snapshots.archive import pack
    from workbench.snapshots.usage_table import SCHEMA

    demo, random = Workbench.demo().snapshot(tz="Europe/Paris").snapshot, np.random.default_rng(1)
    with demo.table("usage") as stream:
        sample = pq.read_table(stream)
    common, earlier = int(REQUESTS * share), None

    def text(codes, labels):
        return pa.DictionaryArray.from_arrays(codes.astype(np.int32), labels)

    for number in range(SNAPSHOTS):
        table = sample.take(np.sort(random.integers(len(sample), size=REQUESTS)))
        keys = random.integers(-(2**63), 2**63 - 1, REQUESTS)
        if number % 2:
            keys[:common] = earlier[:common]
        earlier, person = keys, f"person-{number}"
        columns = dict(zip(table.column_names, table.columns, strict=True)) | {
            "request_key": keys,
            "time": np.sort(random.integers(1_767_225_600 * 10**6, 1_798_761_600 * 10**6, REQUESTS)),
            "person": text(np.zeros(REQUESTS), [person]),
            "session": text(np.arange(REQUESTS) // 100, [random.bytes(18).hex() for _ in range(REQUESTS // 100)]),
            "output_tokens": random.integers(4000, size=REQUESTS),
            "cache_read_tokens": random.integers(150_000, size=REQUESTS),
            "cost_usd": table["cost_usd"].to_numpy() * random.uniform(0.5, 2, REQUESTS),
        }
        columns["cost_usd"] = pa.array(columns["cost_usd"], from_pandas=True)
        tables = {"usage": pa.table(columns).cast(SCHEMA), "unitemised": SCHEMA.empty_table()}
        manifest = structs.replace(demo.manifest, person=person)
        (folder / f"{number}.snapshot").write_bytes(
            pack(manifest, demo.settings, demo.inventory, demo.prices, **tables)
        )
    return SNAPSHOTS * REQUESTS - SNAPSHOTS // 2 * common


def measure(folder, by):
    started = time.perf_counter()
    command = [sys.executable, "-m", "workbench.cli", "team", folder, "--by", by, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        used = os.wait4(process.pid, 0)[2]
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, used.ru_utime + used.ru_stime, peak, json.loads(printed)["totals"]


def main():
    is_missed = False
    for name, share in SHARES.items():
        with tempfile.TemporaryDirectory() as folder:
            distinct = build(Path(folder), share)
            for by in ("person", "day,model"):
                seconds, busy, peak, totals = measure(folder, by)
                assert totals["requests"] == distinct, totals
                print(f"{name}, by {by}: {seconds:.1f} s ({busy:.1f} s of CPU), {peak / 10**9:.2f} GB", flush=True)
                is_missed |= seconds >= LIMIT_SECONDS or peak >= LIMIT_BYTES
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
