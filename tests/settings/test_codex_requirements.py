"""Codex's requirements.toml beats every other file, and its trusted paths have no case on Windows."""

import pytest

from tests.sandbox import CODEX
from tests.settings.codex_requirements import ALLOWED_SERVERS, CASES, SERVERS, in_effect
from workbench.errors import FileError


def require(box, text):
    return box.write(box.root / "system/etc/codex/requirements.toml", text)


@pytest.mark.parametrize(("required", "own", "expected"), CASES)
def test_what_is_in_effect(box, required, own, expected):
    require(box, required)
    box.write(CODEX, own)
    assert in_effect(box.unsealed(), expected) == expected


def test_an_overruled_value_is_named_in_its_row_in_doctor_and_in_drift(box):
    file, wb = require(box, 'allowed_approval_policies = ["on-request"]'), box.unsealed()
    change = wb.set("codex", "approval_policy", "never")
    assert any(str(file) in note for note in change.notes)
    change.apply()
    setting = wb.get("codex", "approval_policy")
    assert (setting.value, setting.scope, setting.file) == ("on-request", "managed", str(file))
    assert [origin.value for origin in setting.ignored] == ["never"]
    assert wb.findings()[["file", "line"]].to_numpy().tolist() == [[str(box.path(CODEX)), 1]]
    wb.set("profile", "agent.approvals", "full").apply()
    assert wb.drift().file.tolist() == [str(file)]


def test_an_edit_that_would_stop_codex_is_refused(box):
    require(box, 'allowed_sandbox_modes = ["read-only"]')
    box.write(CODEX, 'approval_policy = "never"\n')
    with pytest.raises(FileError, match="would not start"):
        box.unsealed().set("codex", "sandbox_mode", "danger-full-access")


def test_only_the_servers_that_are_allowed_start(box):
    require(box, ALLOWED_SERVERS)
    box.write(CODEX, SERVERS)
    reasons = box.unsealed().mcp_servers("codex").set_index("name").reason.dropna()
    assert sorted(reasons.index) == ["altered", "unlisted"]


@pytest.mark.parametrize("text", ["allow_managed_hooks_only = true", "[features]\nhooks = false"])
def test_requirements_that_stop_the_guard_are_named(box, text):
    box.unsealed().enforce_limits("codex").apply()
    file = require(box, text)
    row = box.unsealed().enforcement().set_index("agent").loc["codex"]
    assert (row.state, row.reason.startswith(str(file))) == ("off", True)


@pytest.mark.parametrize(("platform", "matches"), [("windows", True), ("linux", False)])
def test_trusted_paths_have_no_case_on_windows(box, platform, matches):
    box.write("~/Shop/.codex/config.toml", 'model = "project"\n')
    box.write("~/Shop/AGENTS.md", "Be brief.\n")
    wb, entry = box.unsealed("~/Shop", platform), f"[projects.'{str(box.path('~/Shop')).lower()}']\ntrust_level = "
    box.write(CODEX, entry + '"trusted"')
    assert (wb.get("codex", "model").value == "project") == matches
    box.write(CODEX, entry + '"untrusted"')
    assert wb.instructions("codex").loaded.tolist() == [not matches]
