"""The guard counts what Spending counts, refuses at a limit, and fails open."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime

import pytest

from tests.limits.guards import PROJECT_PROFILE, ago, ask, hook
from tests.sandbox import GEMINI
from tests.spend.logs import LEDGER, RECORDED, TRANSCRIPT, append, copy_recorded, count, header, jsonl, reply, rollout
from workbench import Workbench, WorkbenchError
from workbench.limits import enforcing
from workbench.limits.guard import judge
from workbench.limits.service import LimitsService
from workbench.limits.tally import take_tally
from workbench.spend.ledger import open_ledger


def assert_agrees(wb, most=1000):
    def figures(rows):
        tokens = rows.input_tokens.sum() + rows.cache_write_tokens.sum() + rows.output_tokens.sum()
        return pytest.approx((rows.cost_usd.sum(), tokens, rows.requests.sum()), abs=1e-8)

    usage, home = wb.usage(), wb.source.home
    assert len(usage)
    for day, rows in [*usage.groupby("day", observed=True)][-most:]:
        spent = take_tally(home, datetime.fromisoformat(f"{str(day)[:10]}T12:00").timestamp()).today()
        assert (spent.cost_usd - spent.assumed_usd, spent.tokens, spent.requests) == figures(rows)
    for (agent, session), rows in [*usage.groupby(["agent", "session"], observed=True)][:most]:
        spent = take_tally(home, time.time() + 1e8, agent, session).conversation()
        assert not session or (spent.cost_usd - spent.assumed_usd, spent.tokens, spent.requests) == figures(rows)


@pytest.mark.parametrize("agent", sorted(each.parent.name for each in RECORDED.glob("*/truth.json")))
def test_every_day_and_conversation_of_real_logs_counts_as_in_spending(box, agent):
    copy_recorded(box, agent)
    assert_agrees(box.wb)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_the_demos_local_days_count_as_in_spending(monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        try:
            assert_agrees(Workbench.demo(), most=10)
        finally:
            patch.undo()
            time.tzset()


def test_old_requests_copied_today_are_not_todays(box):
    box.write(TRANSCRIPT, jsonl(reply("m1", at=ago(days=9))))
    box.write("~/.claude/projects/-shop/s2.jsonl", jsonl(reply("m1", at=ago(), sessionId="s2")))
    box.write(rollout("parent"), jsonl(*header("parent"), count(100, 100, at=ago(days=9))))
    fork = [*header("fork", forked_from_id="parent"), count(100, 100, at=ago()), count(107, 7, at=ago())]
    box.write(rollout("fork"), jsonl(*fork))
    assert take_tally(box.wb.source.home, time.time()).today().tokens == 7


def test_tokens_are_fresh_input_cache_writes_and_output(box):
    usage = {"cache_read_input_tokens": 9000, "cache_creation_input_tokens": 70}
    box.write(TRANSCRIPT, jsonl(reply("m1", 10, 20, at=ago(), usage=usage)))
    box.wb.set_limits(tokens_per_day=101).apply()
    assert ask(box) is None
    append(box, TRANSCRIPT, jsonl(reply("m2", 1, 0, at=ago())))
    assert "used 101 tokens, and the limit is 101 tokens" in ask(box)
    assert ask(box, moment="step") is None
    assert ask(box, later=2 * 86_400) is None


def test_a_conversation_counts_its_whole_life_and_its_subagents(box):
    box.write(TRANSCRIPT, jsonl(reply("m1", 100_000, 0, at=ago(days=40))))
    helper = reply("m2", 100_000, 0, at=ago(days=3), isSidechain=True, agentId="a")
    box.write("~/.claude/projects/-shop/s1/subagents/a.jsonl", jsonl(helper))
    change = box.wb.set_limits(cost_per_conversation=0.5)
    assert "1 conversation has already used $0.50" in change.notes[-1]
    change.apply()
    assert ask(box, "s2") is None
    assert "This conversation has used $0.60" in ask(box)
    ask(box)
    assert box.wb.stopped()[["session", "conversation_usd", "times"]].to_numpy().tolist() == [["s1", 0.6, 2]]


def test_zero_is_a_limit_and_none_is_not(box):
    box.wb.set_limits(cost_per_day=0, max_cost=0).apply()
    assert ask(box)
    assert ask(box, moment="step") is None
    box.wb.set_limits(cost_per_day=None).apply()
    assert ask(box) is None


def test_a_runs_caps_start_afresh_with_each_prompt(box):
    box.wb.set_limits(max_cost=1, max_minutes=5).apply()
    box.write(TRANSCRIPT, jsonl(reply("m1", 0, 100_000, at=ago(minutes=1))))
    assert [ask(box), ask(box, moment="step")] == [None, None]
    assert "5 minutes" in ask(box, moment="step", later=301)
    append(box, TRANSCRIPT, jsonl(reply("m2", 0, 100_000, at=ago())))
    assert "This run has used $1.50" in ask(box, moment="step")
    assert [ask(box), ask(box, moment="step")] == [None, None]


def test_a_passed_limit_and_unpriced_usage_are_called_out(box):
    box.write(TRANSCRIPT, jsonl(reply("m1", 0, 100_000, at=ago()), reply("m2", at=ago(), model="home-made")))
    *_, passed, unpriced = box.wb.set("profile", "agent.cost_per_day", 1).notes
    assert "Today has already used $1.50" in passed
    assert "1 request without a price" in unpriced
    assert box.wb.set_limits(tokens_per_day=10**6).notes == ["A limit stops nothing until it is enforced in an agent."]


@pytest.mark.parametrize(
    "text",
    [
        "[agent]\ncost_per_day = 99",
        "[agent]\ncost_per_day = nan",
        "[agent]\ncost_per_day = -1",
        "[agent]\ncost_per_day = 'x'\nmax_cost = 0",
        "version = 9",
        "agent = 3",
        "not toml",
        "a = " + "[" * 5000,
        b"\xff\xfe",
    ],
    ids=range(9),
)
def test_no_project_file_loosens_a_limit(box, text):
    box.write(TRANSCRIPT, jsonl(reply("m1", 0, 100_000, at=ago())))
    box.wb.set_limits(cost_per_day=1, max_cost=5).apply()
    box.write(PROJECT_PROFILE, text)
    assert "the limit is $1.00" in ask(box)
    assert [box.wb.get("profile", f"agent.{name}").value for name in ("cost_per_day", "max_cost")] == [1, 5]


def test_a_project_can_tighten(box):
    box.write(TRANSCRIPT, jsonl(reply("m1", 0, 100_000, at=ago())))
    box.wb.set_limits(cost_per_day=10).apply()
    with pytest.raises(WorkbenchError, match="can only lower"):
        box.wb.set_limits("project", cost_per_day=11)
    box.wb.set_limits("project", cost_per_day=1).apply()
    assert "--scope project" in ask(box)
    assert judge(box.at("~/elsewhere").source.home, "claude-code", "s1", "prompt", time.time()) is None


def test_the_hook_counts_logs_that_the_agents_environment_does_not_name(box):
    box.write("~/moved/sessions/rollout-t.jsonl", jsonl(*header("t"), count(500, 500, at=ago())))
    wb = box.unsealed(CODEX_HOME=str(box.path("~/moved")), OPENAI_API_KEY="sk-never-stored")
    wb.enforce_limits("claude-code").apply()
    wb.set_limits(tokens_per_day=500).apply()
    box.write("json.py", "raise SystemExit")
    refusal = hook(box, WORKBENCH_DATA_DIR=str(box.project), PYTHONPATH=str(box.project))
    assert refusal["decision"] == "block"
    assert b"sk-never-stored" not in box.stored()


def test_a_broken_guard_lets_prompts_through_and_doctor_says_so(box):
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    box.wb.set_limits(cost_per_day=0).apply()
    box.wb.enforce_limits("gemini-cli").apply()
    assert hook(box, GEMINI, "BeforeAgent")["decision"] == "deny"
    assert hook(box, GEMINI, "BeforeAgent", stdin="private words") is None

    ledger = box.write(LEDGER, "damaged" * 100)
    assert hook(box, GEMINI, "BeforeAgent")["decision"] == "deny"
    with closing(sqlite3.connect(ledger)) as database:
        database.execute("PRAGMA user_version = 99")
    assert hook(box, GEMINI, "BeforeAgent") is None
    assert "is off in Gemini CLI: the guard failed" in " ".join(box.wb.findings().message)
    ledger.unlink()
    assert hook(box, GEMINI, "BeforeAgent")
    assert "is off" not in " ".join(box.wb.findings().message)
    assert b"private words" not in box.stored()


def test_without_the_workbench_the_script_still_succeeds(box):
    box.wb.enforce_limits("claude-code").apply()
    script = next(box.home.rglob("workbench-guard-*.py"))
    done = subprocess.run([sys.executable, "-I", "-S", script, "prompt"], capture_output=True, check=True)
    assert not done.stdout + done.stderr
    assert "No module named 'workbench'" in box.wb.enforcement().reason[0]


def test_a_guard_that_is_held_up_gives_way_and_says_so(box, monkeypatch):
    monkeypatch.setattr(enforcing, "_PATIENCE_SECONDS", 1)
    box.wb.set_limits(cost_per_day=0).apply()
    box.wb.enforce_limits("claude-code").apply()
    box.write(TRANSCRIPT, jsonl(reply("m1", at=ago())))
    with open_ledger(box.wb.source.home) as ledger, ledger.transaction():
        assert hook(box) is None
    assert "took over" in box.wb.enforcement().reason[0]


@pytest.mark.parametrize("fault", ["damaged", "a folder", "of the wrong types"])
def test_the_budget_holds_and_the_page_opens_without_the_guards_notes(box, fault):
    box.wb.set_limits(cost_per_day=0).apply()
    assert ask(box)
    notes = next(box.home.rglob("guard.sqlite"))
    if fault == "of the wrong types":
        with closing(sqlite3.connect(notes)) as database, database:
            database.execute("UPDATE stops SET times = 'many', name = 7")
    else:
        notes.unlink()
        notes.mkdir() if fault == "a folder" else notes.write_text("damaged" * 100)
    assert ask(box)
    assert f"{notes}: cannot be used" in box.wb.source.feature(LimitsService).standing().notes[-1]
