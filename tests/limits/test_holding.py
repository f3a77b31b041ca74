"""An enforced budget holds, or says that it does not."""

import time

import pytest

from tests.limits.guards import HOOKS, PROJECT_PROFILE, ago, ask, hook, state
from tests.limits.hook_edits import CLAUDE_EDITS, CODEX_EDITS, MANAGED
from tests.sandbox import CLAUDE
from tests.spend.logs import TRANSCRIPT, count, event, jsonl, reply, rollout
from workbench.errors import FileError
from workbench.files.approvals import Approvals
from workbench.files.workspace import Workspace
from workbench.limits.service import LimitsService
from workbench.limits.tally import take_tally

DATA = "~/.local/share/agent-workbench"
MINE = f"{DATA}/profile.toml"
UNUSABLE = ["[agent\ncost_per_day = 0\n", '[agent]\ncost_per_day = "0"\n', "version = 9\n[agent]\ncost_per_day = 0\n"]


@pytest.fixture
def enforced(box):
    box.wb.set_limits(cost_per_day=0).apply()
    box.wb.enforce_limits("claude-code").apply()


def notes(box):
    return " ".join(box.wb.source.feature(LimitsService).standing().notes)


def today(box):
    return take_tally(box.wb.source.home, time.time()).today()


@pytest.mark.parametrize("text", UNUSABLE)
def test_a_profile_whose_limits_cannot_be_read_is_not_kept(box, enforced, text):
    box.write(MINE, text)
    with pytest.raises(FileError, match="was not kept"):
        box.wb.keep(MINE)
    assert (hook(box)["decision"], state(box, "claude-code")[0]) == ("block", "on")
    box.wb.restore(MINE).apply()
    assert ask(box)


@pytest.mark.parametrize("text", UNUSABLE)
def test_enforcement_is_off_if_such_a_profile_was_kept_earlier(box, enforced, text):
    file = box.write(MINE, text)
    Approvals(box.wb.source.home).approve(file, Workspace().document(file))
    shown, reason = state(box, "claude-code")
    assert (ask(box), shown, reason.startswith(str(file))) == (None, "off", True)


@pytest.mark.parametrize("damage", ["", "{", '{"version": 1}', '{"version": 2}'])
def test_a_damaged_approved_copy_leaves_the_profile_in_force(box, enforced, damage):
    (record,) = box.path(f"{DATA}/approved").iterdir()
    record.write_text(damage)
    assert (hook(box)["decision"], state(box, "claude-code")[0]) == ("block", "on")
    assert box.wb.get("profile", "agent.cost_per_day").value == 0
    assert str(record) in box.wb.findings().file.tolist()
    box.write(MINE, UNUSABLE[0])
    assert state(box, "claude-code")[0] == "off"


@pytest.mark.parametrize("text", UNUSABLE)
def test_a_project_whose_limits_cannot_be_read_is_named(box, enforced, text):
    box.write(PROJECT_PROFILE, text)
    assert "held only to your own limits" in notes(box)
    assert "held only to your own limits" in " ".join(box.wb.findings().message)


@pytest.mark.parametrize(("edit", "holds"), CODEX_EDITS)
def test_a_hooks_file_that_codex_drops_is_named(box, edit, holds):
    box.wb.enforce_limits("codex").apply()
    box.write(HOOKS, edit(box.json(HOOKS)))
    shown, reason = state(box, "codex")
    assert shown == "on" if holds else "Codex ignores all of" in reason


@pytest.mark.parametrize(("file", "added", "holds"), CLAUDE_EDITS)
def test_what_keeps_claude_code_from_running_hooks_is_named(box, file, added, holds):
    box.unsealed().enforce_limits("claude-code").apply()
    file = box.root / f"system{file}" if file == MANAGED else box.path(file)
    box.write(file, Workspace().data(file) | added)
    assert box.unsealed().enforcement().state[0] == ("on" if holds else "off")


@pytest.mark.parametrize("name", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SKIP_PROMPT_HISTORY"])
def test_so_is_a_variable_of_the_shell(box, name):
    box.unsealed().enforce_limits("claude-code").apply()
    assert name in box.unsealed(**{name: "1"}).enforcement().reason[0]


def test_an_unpriced_request_counts_at_the_dearest_rates_in_use(box):
    box.write("~/.claude/projects/-shop/old.jsonl", jsonl(reply("m0", at=ago(days=40), model="claude-opus-4-1")))
    box.write("~/.claude/projects/-shop/new.jsonl", jsonl(reply("m1", at=ago(days=3), sessionId="s2")))
    cheap = reply("m2", 1_000_000, 0, at=ago(), model="claude-haiku-4-5")
    box.write(TRANSCRIPT, jsonl(cheap, reply("m3", 100_000, 100_000, at=ago(), model="next-years-model")))
    spent = today(box)
    assert (spent.cost_usd, spent.assumed_usd, spent.unpriced_requests) == (2.8, 1.8, 1)
    box.wb.set_limits(cost_per_day=2).apply()
    said = "1 request without a price in USD, counted as $1.80 at the rates of claude-sonnet-4-5"
    assert said in ask(box)
    assert said in notes(box)
    assert box.wb.spend(since=ago(days=1)[:10]).attrs["totals"]["cost_usd"] == 1


def test_a_budget_holds_when_no_model_has_a_price_until_the_user_gives_one(box):
    box.write(TRANSCRIPT, jsonl(reply("m1", 100_000, 100_000, at=ago(), model="next-years-model")))
    box.wb.set_limits(cost_per_conversation=2).apply()
    assert "counted as $3.00 at $5.00 for a million tokens in and $25.00 out" in ask(box)
    box.wb.set("prices", "models.next-years-model", {"input": 0, "output": 0}).apply()
    assert ask(box) is None


@pytest.mark.parametrize(("provider", "cost"), [("ollama", 0), ("a-gateway", 5)])
def test_a_local_model_is_free(box, provider, cost):
    start = event("session_meta", id="t", model_provider=provider), event("turn_context", model="home-made")
    box.write(rollout("t"), jsonl(*start, count(1_000_000, 1_000_000, at=ago())))
    assert (today(box).cost_usd, today(box).tokens) == (cost, 1_000_000)


def test_clearing_the_last_limit_offers_to_remove_the_hooks(box, enforced):
    box.wb.enforce_limits("opencode").apply()
    box.wb.set_limits(max_turns=50).apply()
    assert not box.wb.set_limits(cost_per_day=None).plan.follow_ups
    change = box.wb.set_limits(cost_per_day=None, max_turns=None)
    assert "`workbench limits release claude-code` and `workbench limits release opencode`" in change.notes[0]
    both = box.wb.change([*change.plan.requests, *(offer.request for offer in change.plan.follow_ups)])
    assert (both.plan.follow_ups, both.notes) == ([], [])
    both.apply()
    assert set(box.wb.enforcement().state) == {"not enforced"}
    assert "hooks" not in box.json(CLAUDE)


def test_hooks_without_a_limit_are_called_out(box, enforced):
    box.path(MINE).unlink()
    box.wb.keep(MINE)
    assert "refused nothing" in notes(box)
