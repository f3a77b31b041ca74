import shutil
from datetime import UTC, datetime, timedelta

import pytest

from workbench import Workbench
from workbench.core.change import SetValue
from workbench.errors import FileError

FILE = ".agents/project.json"
ROOT = "~/.agents-server/root"


def edit(box, **limits):
    change = box.wb.change(SetValue("agents-app", f"helperLimits.{k}", v, "project") for k, v in limits.items())
    change.apply()
    return " ".join(change.notes)


def remarks(wb, agent, key):
    return " ".join(each.text for row in wb.source.page(agent).settings if row.key == key for each in row.remarks)


def test_only_what_differs_is_written_in_the_apps_layout_and_an_emptied_file_goes(box):
    edit(box, running=3)
    assert not box.path(FILE).exists()
    edit(box, running=4)
    edit(box, queued=9)
    text = '{\n  "helperLimits" : {\n    "queued" : 9,\n    "running" : 4\n  }\n}\n'
    assert box.read(FILE) == text
    edit(box, running=3, queued=5)
    assert not box.path(FILE).exists()
    box.wb.undo()
    assert box.read(FILE) == text


def test_another_layout_and_unknown_keys_stay(box):
    box.write(FILE, '{"z": 1, "helperLimits": {"queued": 9}}')
    box.wb.unset("agents-app", "helperLimits.queued", "project").apply()
    assert box.read(FILE) == '{"z": 1}'


@pytest.mark.parametrize(
    ("asked", "written", "note"),
    [
        ({"queued": 99}, {"queued": 20}, "held to 20"),
        ({"running": 0}, {"running": 1}, "held to 1"),
        ({"running": 8}, {"running": 5}, "held to 5"),
        ({"notArchived": 2}, {"notArchived": 2}, "held to 2"),
        ({"running": 8, "notArchived": 9}, {"running": 8, "notArchived": 9}, None),
    ],
)
def test_limits_are_clamped_with_a_note(box, asked, written, note):
    notes = edit(box, **asked)
    assert box.json(FILE) == {"helperLimits": written}
    assert note in notes if note else "held" not in notes


@pytest.mark.parametrize(("key", "value"), [("helperLimits.queued", "x"), ("diskSpace.criticalGB", 30)])
def test_what_the_app_refuses_is_refused(box, key, value):
    with pytest.raises(FileError):
        box.wb.set("agents-app", key, value, "project")


def test_each_runtime_takes_only_its_own_sandbox_values(box):
    for runtime, value in [("gemini", "on"), ("cursor", "off"), ("opencode", "on"), ("claude", "maybe")]:
        with pytest.raises(FileError, match="must be"):
            box.wb.set("agents-app", f"defaults.{runtime}", value)
    assert box.wb.set("agents-app", "defaults.gemini", "off").plan.risks
    box.wb.set("agents-app", "defaults.claude", "on").apply()
    assert box.json("~/.agents/settings/sandbox.json") == {"defaults": {"claude": "on"}}


def test_a_shorter_time_says_what_it_would_delete(box):
    for name, state, days in [
        ("a", "archived", 20),
        ("b", "archived", 10),
        ("c", "archived", 1),
        ("d", "finished", 50),
    ]:
        since = (datetime.now(UTC) - timedelta(days)).isoformat(timespec="milliseconds")
        box.write(f"{ROOT}/agents/{name}/agent.json", {"state": state, "archivedAt": since})
        box.write(f"{ROOT}/agents/{name}/transcript.jsonl", "x" * 1_000_000)
    box.write(f"{ROOT}/agents/e/agent.json", "{")
    said = (
        "3 archived agents (3.0 MB) on this computer. 7 days would delete 2 (2.0 MB); 14 days would delete 1 (1.0 MB). "
        "Whether 1 more is archived cannot be read."
    )
    assert said == remarks(box.wb, "agents-app", "keepFor")
    assert said in remarks(box.wb, "profile", "machine.delete_archived_after")
    assert "2 archived agents (2.0 MB)" in box.wb.set("agents-app", "keepFor", "days7").plan.risks[0]
    assert not box.wb.set("agents-app", "keepFor", "forever").plan.risks


@pytest.mark.parametrize(
    ("total", "free", "severity"), [(100, 21, None), (100, 19, "warning"), (1000, 49, "warning"), (100, 1, "error")]
)
def test_disk_lines(box, monkeypatch, total, free, severity):
    def warnings(wb):
        return [each.severity for each in wb.source.findings() if each.id == "disk"]

    monkeypatch.setattr(shutil, "disk_usage", lambda _: (total * 10**9, 0, free * 10**9))
    assert warnings(box.wb) == []
    box.path(ROOT).mkdir(parents=True)
    assert warnings(box.wb) == [severity] * bool(severity)
    assert f"{free}.0 GB of" in remarks(box.wb, "agents-app", "diskSpace.lowGB")
    box.wb.set("profile", "project.low_disk_gb", 60).apply()
    assert warnings(box.wb) == [severity or "warning"]


def test_the_demo_never_warns_of_the_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (10**9, 0, 1))
    assert "disk" not in [each.id for each in Workbench.demo().source.findings()]
