"""Values that look right, and that Claude Code does not use."""

import pytest

from tests.sandbox import CLAUDE
from tests.settings.effort import HIGH, LOW, OPUS


@pytest.mark.parametrize(
    ("model", "is_used"),
    [
        *((name, False) for name in ("opus", "sonnet[1m]", "claude-opus-5-5", f"us.anthropic.{OPUS}-v1:0")),
        *((name, True) for name in ("claude-opus-5", "claude-opus-4-5-20251101", "claude-fable-5-1", "my-model")),
    ],
)
def test_the_users_own_effort_level_reaches_only_older_models(box, model, is_used):
    box.write(CLAUDE, LOW | {"model": model})
    setting = box.wb.get("claude-code", "effortLevel")
    assert (setting.value, bool(setting.ignored)) == (("low", False) if is_used else (None, True))


def test_a_projects_level_reaches_every_model_and_beats_your_entry_for_it(box):
    box.write(CLAUDE, {"modelSettings": {OPUS: LOW}})
    box.write(".claude/settings.json", HIGH)
    assert box.wb.get("claude-code", "effortLevel").value == "high"
    assert "gives way" in box.wb.get("claude-code", f"modelSettings.{OPUS}.effortLevel").ignored[0].reason


def test_setting_it_says_so_and_the_finding_has_a_fix(box):
    change = box.wb.set("claude-code", "effortLevel", "low")
    assert "will have no effect" in change.notes[0]
    change.apply()
    (finding,) = box.wb.findings().id
    box.wb.fix(finding).apply()
    assert box.json(CLAUDE)["modelSettings"][OPUS] == LOW
    assert box.wb.findings().empty


def test_a_window_that_is_too_small_is_ignored_and_costs_nothing_else(box):
    box.write(CLAUDE, {"autoCompactWindow": 60000, "modelSettings": {OPUS: LOW | {"autoCompactWindow": 60000}}})
    window = box.wb.get("claude-code", "autoCompactWindow")
    assert (window.value, window.ignored[0].value) == (None, 60000)
    assert box.wb.get("claude-code", "modelSettings").value == {OPUS: LOW}
