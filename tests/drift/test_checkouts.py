"""Drift passes neither a checkout that is merely untrusted here, nor a profile that it does not understand."""

import pytest

from tests.drift.profiles import PROFILE, TEAM
from tests.sandbox import CLAUDE, CODEX

VIOLATIONS = [
    ("codex", ".codex/config.toml", 'approval_policy = "never"\n'),
    ("gemini-cli", ".gemini/settings.json", {"general": {"defaultApprovalMode": "auto_edit"}}),
    ("claude-code", ".claude/settings.json", {"permissions": {"allow": ["Bash"]}}),
]


@pytest.mark.parametrize("profile", [PROFILE, TEAM])
@pytest.mark.parametrize(("agent", "file", "settings"), VIOLATIONS)
def test_a_file_that_waits_for_trust_is_judged_too(box, profile, agent, file, settings):
    box.write(profile, '[agent]\napprovals = "ask"\n')
    box.write(file, settings)
    (found,) = box.wb.drift(agents=agent).itertuples()
    assert (found.state, found.file) == ("drift", str(box.path(file)))
    assert "Once this folder is trusted" in found.note


@pytest.mark.parametrize("profile", [PROFILE, TEAM])
@pytest.mark.parametrize(("agent", "file", "settings"), VIOLATIONS[:2])
def test_fix_changes_that_file_and_trusts_nothing(box, profile, agent, file, settings):
    box.write(profile, '[agent]\napprovals = "ask"\n')
    box.write(file, settings)
    change = box.wb.fix_drift(agents=agent)
    assert [changed.file for changed in change.plan.files] == [str(box.path(file))]
    change.apply()
    assert box.wb.drift(agents=agent).empty


def test_a_file_that_would_stop_the_agent_once_trusted_is_drift(box):
    box.write(TEAM, '[agent]\napprovals = "ask"\n')
    box.write(".codex/config.toml", "approval_policy = \n")
    assert "will not start" in box.wb.drift(agents="codex").note[0]


@pytest.mark.parametrize("profile", [PROFILE, TEAM])
@pytest.mark.parametrize("text", ["[agent]\nsandbx = true\n", "[agnet]\nsandbox = true\n"])
def test_a_misspelt_row_fails_drift_and_the_other_rows_are_still_applied(box, profile, text):
    box.write(profile, text + "[appearance]\nreduce_motion = true\n")
    box.write(CLAUDE, "{}")
    change = box.wb.apply_profile()
    assert "Did you mean agent.sandbox?" in change.notes[0]
    change.apply()
    (found,) = box.wb.drift().itertuples()
    assert (found.state, found.file) == ("error", str(box.path(profile)))


def test_a_misspelt_space_fails_drift(box):
    box.write(CODEX, "")
    box.write(PROFILE, '[general]\nuse_spaces = true\nspace = "wrok"\n[spaces.work.settings.agent]\neffort = "low"\n')
    assert "names no space" in box.wb.drift().note[0]
