"""Whatever happens to a refresh or to the ledger, the totals are exact or say why they may not be."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from tests.benchmarks.make_logs import write_home
from tests.spend.logs import LEDGER, append, as_released, jsonl, notes, reply, tokens, totals
from workbench import FileError, WorkbenchError
from workbench.spend import ledger, pool
from workbench.spend.ledger_format import with_marks
from workbench.spend.rows import ROW

ALL = 0b11111111


def log(name):
    return f"~/.claude/projects/-shop/{name}.jsonl"


@pytest.fixture
def behind(box):
    """A ledger with work of every kind to do. Each request is one bit of the input, so the total names them."""
    for bit, name in enumerate(["long gone", "gone", "moved", "rewritten", "grown"]):
        box.write(log(name), jsonl(reply(name, 1 << bit)))
    box.wb.spend()
    box.path(log("long gone")).unlink()
    box.wb.spend()
    box.path(log("gone")).unlink()
    box.path(log("moved")).rename(box.path(log("elsewhere")))
    box.write(log("rewritten"), jsonl(reply("other", 1 << 5)))
    append(box, log("grown"), jsonl(reply("more", 1 << 6)))
    box.write(log("new"), jsonl(reply("new", 1 << 7, model="claude-opus-4-6")))
    return box.path(LEDGER)


def python(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


KILLED_AT_EACH_STATEMENT = """
import itertools, json, os, signal, sqlite3, sys
from pathlib import Path
from workbench import Workbench
from workbench.spend import pool, refresh
from workbench.spend.records import Query

pool._BATCH_BYTES, refresh._COMMIT_SECONDS = 1, 0
home, ledger = sys.argv[1], Path(sys.argv[2])
start, connect, found = ledger.read_bytes() if ledger.exists() else b"", sqlite3.connect, []
total = lambda: Workbench(home).source.spending.report(Query(), []).totals["input_tokens"]
total()
for step in itertools.count():
    ledger.write_bytes(start) if start else ledger.unlink()
    if not os.fork():
        statements = itertools.count()
        def doomed(*arguments, **options):
            database = connect(*arguments, **options)
            is_due = lambda sql: not sql.startswith(("SELECT", "PRAGMA")) and next(statements) == step
            database.set_trace_callback(lambda sql: is_due(sql) and os.kill(os.getpid(), signal.SIGKILL))
            return database
        sqlite3.connect = doomed
        total()
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
    found.append(total())
print(json.dumps(found))
"""


@pytest.mark.parametrize(("is_first", "expected"), [(False, ALL), (True, 0b11110100)])
def test_a_refresh_killed_at_any_write_is_finished_by_the_next(box, behind, monkeypatch, is_first, expected):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    if is_first:
        behind.unlink()
    found = python(KILLED_AT_EACH_STATEMENT, box.home, behind)
    assert (len(found) > 15, set(found)) == (True, {expected})
    assert not [*behind.parent.glob("*damaged*")]


def test_a_killed_worker_stops_the_read_and_the_next_finishes_it(box, monkeypatch):
    monkeypatch.setattr(pool, "PARALLEL_FROM_BYTES", 0)
    monkeypatch.setattr(pool, "_BATCH_BYTES", 1)
    truth = write_home(box.home, 30, seed=4)
    feed = pool._feed  # noqa: SLF001

    def feed_the_dead(worker, *queues):
        os.kill(worker.pid, signal.SIGKILL)
        feed(worker, *queues)

    with monkeypatch.context() as patch:
        patch.setattr(pool, "_feed", feed_the_dead)
        with pytest.raises(WorkbenchError, match="was ended"):
            box.wb.spend()
    assert totals(box.wb)["requests"] == sum(each["requests"] for each in truth.values())
    assert not [child for child in psutil.Process().children() if "workbench.spend.worker" in child.cmdline()]


IN_FORKS = """
import json, psutil, sys
from workbench import Workbench
from workbench.spend import pool
from workbench.spend.records import Query

pool.PARALLEL_FROM_BYTES, pool._BATCH_BYTES, pool._spawned = 0, 1, None
total = Workbench(sys.argv[1]).source.spending.report(Query(), []).totals["input_tokens"]
print(json.dumps([total, len(psutil.Process().children())]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only there")
def test_a_process_with_one_thread_forks_its_workers_and_leaves_none(box, behind, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    assert (python(IN_FORKS, box.home), behind.exists()) == ([ALL, 0], True)


def test_a_kernel_and_commands_at_the_same_time_agree(box, behind):
    command = [sys.executable, "-m", "workbench.cli", "spend", "--json", "--home", box.home]
    truth = write_home(box.home, 20, seed=4)
    commands = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    found = [totals(box.wb), *(json.loads(each.communicate()[0])["totals"] for each in commands)]
    assert [each["input_tokens"] for each in found] == [ALL + sum(each["input_tokens"] for each in truth.values())] * 4


HINDERED = """
import json, os, resource, sys
from workbench import Workbench
from workbench.spend.records import Query

if sys.argv[2] == "full disk":
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
report = Workbench(sys.argv[1]).source.spending.report(Query(), [])
print(json.dumps([report.totals["input_tokens"], " ".join(report.notes)]))
"""


def test_with_the_disk_full_the_totals_are_exact_and_nothing_is_lost(box, behind):
    total, said = python(HINDERED, box.home, "full disk")
    assert (total, f"{behind}: the ledger cannot be used" in said, "missing" in said) == (ALL, True, False)
    assert (tokens(box.wb)[0], totals(box.wb)["at_least"]) == (ALL, False)


@pytest.mark.parametrize("fault", ["locked", "readonly"])
def test_a_ledger_that_cannot_be_written_is_read_and_used_again_once_it_can(box, behind, monkeypatch, fault):
    monkeypatch.setattr(ledger, "_BUSY_SECONDS", 0.05)
    wb, sound = box.wb, behind.read_bytes()
    # Root ignores modes, but SQLite will not write to a file whose header names a later write version.
    behind.write_bytes(sound[:18] + b"\x03" + sound[19:] if fault == "readonly" else sound)
    with closing(sqlite3.connect(behind)) as other:
        other.execute("BEGIN IMMEDIATE" if fault == "locked" else "")
        assert (tokens(wb)[0], tokens(wb, fresh=False)[0], fault in notes(wb)) == (ALL, ALL, True)
    behind.write_bytes(sound)
    assert (tokens(wb)[0], totals(wb)["at_least"], tokens(box.wb, fresh=False)[0]) == (ALL, False, ALL)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda file: file.symlink_to(file.name)])
def test_without_a_ledger_the_logs_on_disk_still_count(box, behind, make):
    behind.unlink()
    make(behind)
    assert (tokens(box.wb)[0], f"{behind}: the ledger cannot be used" in notes(box.wb)) == (0b11110100, True)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "40"))))
def test_a_damaged_ledger_is_set_aside_and_never_gives_a_wrong_total_in_silence(box, behind, seed):
    dice, damaged = random.Random(seed), bytearray(behind.read_bytes())
    # Past the header, where a changed version is taken for a newer one.
    place = dice.choice([place for place, byte in enumerate(damaged) if byte and place > 100])
    size = dice.choice([1, 1, 8, 4096, len(damaged)])
    damaged[place : place + size] = dice.randbytes(size) if size < len(damaged) else b""
    behind.write_bytes(damaged)
    total = tokens(box.wb)[0]
    set_aside = [*behind.parent.glob("ledger.damaged-*")]
    assert total == ALL or (set_aside and str(set_aside[0]) in notes(box.wb))
    assert total | 0b1011 == ALL == total | tokens(box.wb)[0] | 0b1011


def test_damage_to_one_logs_rows_costs_no_other_and_the_file_is_kept(box, behind):
    wb = box.wb
    wb.spend()
    with closing(sqlite3.connect(behind)) as database, database:
        newest = "SELECT id FROM logs WHERE path LIKE '%new.jsonl'"
        database.execute(f"UPDATE parts SET rows = zeroblob(length(rows)) WHERE id = ({newest})")
    damaged = behind.read_bytes()
    assert (tokens(box.wb, fresh=False)[0], tokens(wb)[0], "found damaged" in notes(wb)) == (ALL, ALL, True)
    (kept,) = behind.parent.glob("ledger.damaged-*")
    assert kept.read_bytes() == damaged
    kept.unlink()
    assert (tokens(wb)[0], totals(wb)["at_least"]) == (ALL, False)


def test_a_kernel_follows_a_ledger_that_was_made_anew(box, behind):
    wb = box.wb
    wb.spend(fresh=False)
    behind.unlink()
    for number in range(9):
        box.write(log(number), jsonl(reply(str(number), 1 << 8)))
    assert tokens(box.wb) == tokens(wb)


@pytest.mark.parametrize("version", [3, 0])
def test_a_ledger_that_cannot_be_migrated_in_place_still_counts(box, behind, monkeypatch, version):
    as_released(behind)
    monkeypatch.setattr(ledger, "_BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(behind)) as other:
        other.executescript(f"PRAGMA user_version = {version}; BEGIN IMMEDIATE")
        assert tokens(box.wb)[0] == ALL


def test_another_computer_gets_the_rows_that_could_not_be_stored(box, behind):
    sound = behind.read_bytes()
    behind.write_bytes(sound[:18] + b"\x03" + sound[19:])
    (shared,) = box.wb.source.spending.own_rows().agents
    assert np.frombuffer(with_marks(shared.rows), ROW)["input"].sum() == ALL


@pytest.mark.parametrize("size", [0, 1, 99])
def test_a_ledger_cut_to_nothing_is_reported_as_damaged(box, behind, size):
    os.truncate(behind, size)
    assert (tokens(box.wb)[0], totals(box.wb)["at_least"]) == (0b11110100, True)
    assert "found damaged" in notes(box.wb)


def test_damage_from_before_a_migration_is_still_noticed_and_costs_no_other_log(box, behind):
    as_released(behind)
    with closing(sqlite3.connect(behind)) as database, database:
        database.execute("UPDATE parts SET rows = zeroblob(88) WHERE id = (SELECT id FROM logs WHERE path IS NULL)")
    assert (tokens(box.wb)[0], "found damaged" in notes(box.wb)) == (ALL - 1, True)


def test_the_released_format_is_migrated_and_a_newer_one_is_refused(box, behind):
    as_released(behind)
    assert (tokens(box.wb)[0], totals(box.wb)["at_least"]) == (ALL, False)
    with closing(sqlite3.connect(behind)) as database:
        database.execute("PRAGMA user_version = 99")
    newer = behind.read_bytes()
    with pytest.raises(FileError, match="newer Agent Workbench"):
        box.wb.spend()
    assert behind.read_bytes() == newer
