"""Counting in batches and answering from stored reports give what counting everything afresh does."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from tests.spend.logs import TRANSCRIPT, append, copy_recorded, jsonl, reply
from workbench import Workbench
from workbench.spend import priced_usage
from workbench.spend.records import GROUPS

ANSWER = """
import contextlib, io, json, sys
from workbench.cli import main
with contextlib.redirect_stdout(io.StringIO()) as printed:
    main(["spend", "--json", *sys.argv[1:]])
print(json.dumps([json.loads(printed.getvalue()), "numpy" in sys.modules]))
"""


@pytest.mark.parametrize("source", ["demo", "recorded"])
def test_small_batches_change_no_figure(box, monkeypatch, source):
    for agent in ("claude-code", "claude-code-same-id", "codex", "gemini-cli", "opencode"):
        copy_recorded(box, agent)
    home = Workbench.demo().context.home if source == "demo" else box.home

    def answers():
        questions = [{"by": group, "tz": "Asia/Kathmandu"} for group in GROUPS] + [{"agent": "codex", "by": "window"}]
        return [Workbench(home).usage(), *(Workbench(home).spend(**question) for question in questions)]

    whole = answers()
    monkeypatch.setattr(priced_usage, "BATCH_ROWS", 2000 if source == "demo" else 1)
    for expected, found in zip(whole, answers(), strict=True):
        pd.testing.assert_frame_equal(expected, found)
        assert expected.attrs.get("notes") == found.attrs.get("notes")


def test_a_stored_report_is_used_only_while_nothing_has_changed(box, monkeypatch):
    def answer(*arguments):
        command = [sys.executable, "-c", ANSWER, "--home", box.home, *arguments]
        report, was_counted = json.loads(subprocess.check_output(command))
        return report["rows"][0].get("day"), report["totals"]["input_tokens"], report["totals"]["cost_usd"], was_counted

    monkeypatch.setenv("TZ", "UTC")
    box.write(TRANSCRIPT, jsonl(reply("a", 1_000_000, 0, model="model-x")))
    assert [answer(), answer()] == [("2026-05-01", 1_000_000, None, counted) for counted in (True, False)]
    assert answer("--by", "agent") == (None, 1_000_000, None, True)
    append(box, TRANSCRIPT, jsonl(reply("b", 1_000_000, 0, model="model-x")))
    assert answer()[1] == 2_000_000
    box.wb.set("prices", "models.model-x", {"input": 2, "output": 2}).apply()
    assert answer()[2] == 4
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    assert answer()[0] == "2026-05-02"
    cache = next(box.home.rglob("reports.cache"))
    cache.write_bytes(cache.read_bytes().replace(b"2000000", b"3000000"))
    assert answer()[1] == 2_000_000
