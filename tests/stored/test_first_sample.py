"""What the first release stored has to open in every later one. If this fails, migrate; never change the sample."""

import hashlib
import json
import zipfile

import msgspec
import pytest

from tests.sandbox import CLAUDE, CODEX
from tests.spend.logs import TOKENS, totals
from tests.stored.make_sample import DATA, SETTINGS, SKILL, unpack
from workbench import Workbench
from workbench.snapshots.archive import Snapshot


@pytest.fixture(autouse=True)
def unpacked(box):
    unpack(box, "first.zip")
    # An approved copy is named for its file's path.
    for copy in [*box.path(f"{DATA}/approved").iterdir()]:
        path = json.dumps(json.loads(copy.read_bytes())["file"])
        copy.rename(copy.with_stem(hashlib.sha256(path.encode()).hexdigest()[:24]))


def rows(frame, *columns):
    return frame[[*columns]].to_numpy().tolist()


def lost(stored, opened, path=()):
    """Where `opened` lacks something of `stored`. It may have more."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [each for key in stored for each in lost(stored[key], opened.get(key, "absent"), (*path, key))]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) <= len(opened):
        return [each for n, item in enumerate(stored) for each in lost(item, opened[n], (*path, n))]
    return [] if stored == opened else [path]


@pytest.mark.parametrize("member", ["manifest.json", "settings.json", "inventory.json", "prices.msgpack"])
def test_no_field_of_the_snapshot_is_dropped(box, member):
    file, (part, kind) = box.path("~/ann.snapshot"), member.split(".")
    codec = getattr(msgspec, kind)
    with zipfile.ZipFile(file) as archive:
        assert lost(codec.decode(archive.read(member)), codec.decode(codec.encode(getattr(Snapshot(file), part)))) == []


def test_the_snapshot_gives_its_figures_and_a_report(box):
    ann = Workbench.open(box.path("~/ann.snapshot"))
    found = totals(ann)
    assert [found[name] for name in ("requests", *TOKENS)] == [134, 361_512, 122_315, 5_284_451, 509_629]
    assert (found["cost_usd"], found["unpriced_requests"]) == (pytest.approx(6.9390276), 24)
    assert ann.get("codex", "model").value == "gpt-5.5"
    assert "storefront" in ann.report_text()


def test_the_ledger_keeps_requests_whose_logs_are_gone_at_your_own_prices(box):
    usage = box.wb.usage(tz="UTC").sort_values("agent")
    assert rows(usage, "agent", "model", "session", "branch", *TOKENS) == [
        ["claude-code", "model-x", "s1", "fix", 1000, 2000, 3000, 4000],
        ["codex", "gpt-5.5", "t1", "", 500, 0, 0, 0],
        ["cursor", "model-y", "", "", 70, 0, 0, 0],
    ]
    assert usage.day.astype(str).tolist() == ["2026-05-01", "2026-05-01", "2026-05-02"]
    assert usage.cost_usd.tolist()[::2] == pytest.approx([(2 + 20 + 3 + 16) / 1000, 1.5])
    assert [each.name for each in box.path(f"{DATA}/spend").iterdir()] == ["ledger.sqlite"]


def test_a_removed_folder_and_an_edit_are_undone(box):
    assert box.wb.undo().notes == box.wb.undo().notes == []
    assert {name: box.read(f"~/.claude/skills/tidy/{name}") for name in SKILL} == SKILL
    assert box.read(CLAUDE) == SETTINGS


def test_an_approved_copy_comes_back(box):
    box.write(CODEX, 'model = "edited"\n')
    box.wb.restore(box.path(CODEX)).apply()
    assert box.read(CODEX) == 'model = "approved"\n'


def test_the_small_files_say_what_they_said(box):
    wb = box.wb
    assert wb.get("profile", "agent.effort").value == "low"
    assert ["rig", "The test rig.", 2] in rows(wb.resources(), "name", "description", "holders")
    assert rows(wb.hosts(), "name", "destination") == [["builder", "dev@builder.example"]]
    assert rows(wb.accounts(), "id", "endpoint", "in_use") == [["openai/work", "https://models.example/v1", True]]
    assert rows(wb.mcp_servers("opencode"), "name", "origin") == [["docs", "example/docs"]]
    assert rows(wb.plugins("opencode"), "name", "state") == [["notify", "off"]]
    assert rows(wb.plugins("claude-code"), "origin") == [[str(box.path("~/source"))]]
    assert [each.message for each in wb.source.findings() if each.severity == "error"] == []
