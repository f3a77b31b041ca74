"""Whether a skill is on where it arrives, and that a plugin's skills are only for the plugin's agent."""

import shutil

import pytest

from tests.plugins.kits import make
from tests.sandbox import OPENCODE
from tests.skills.making import feature, skill, states
from workbench import WorkbenchError

pytestmark = pytest.mark.usefixtures("configured_agents")


@pytest.fixture
def source(box):
    box.write("~/source/pdf/SKILL.md", skill("pdf"))
    return "~/source"


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_reinstalled_skill_is_on(box, source, scope, by_hand):
    box.wb.install_skills(source, scope=scope).apply()
    fresh = states(box, "pdf")
    box.wb.switch_everywhere("skills", "pdf", on=False).apply()
    assert [*states(box, "pdf").values()].count("off") == 5
    if by_hand:
        for owner in (".agents", ".claude"):
            shutil.rmtree(box.path(f"{'~/' if scope == 'user' else ''}{owner}/skills"))
    else:
        box.wb.remove_skill("pdf").apply()
    box.wb.install_skills(source, scope=scope).apply()
    assert states(box, "pdf") == fresh


def test_a_rule_against_all_skills_is_kept_and_named(box, source):
    box.write(OPENCODE, rules := {"permission": {"skill": {"*": "deny"}}})
    assert "OpenCode's settings keep pdf off." in box.wb.install_skills(source).apply().notes
    assert box.json(OPENCODE) == rules


def test_a_namesake_that_is_off_stays_off(box, source):
    box.write(".claude/skills/pdf/SKILL.md", skill("pdf", "The project's"))
    box.wb.switch_skill("pdf", "claude-code", on=False).apply()
    assert "Claude Code's settings keep pdf off." in box.wb.install_skills(source).apply().notes
    assert "listed" not in {*box.wb.skills("claude-code").state}


def test_a_skill_that_is_off_is_shared_as_off(box):
    box.write("~/.codex/skills/pdf/SKILL.md", skill("pdf"))
    box.wb.switch_skill("pdf", "codex", on=False).apply()
    change = box.wb.share("skills", "pdf")
    assert change.plan.risks == ["pdf is off wherever it is now, but Zed has no switch for it."]
    change.apply()
    assert [agent for agent, state in states(box, "pdf").items() if state != "off"] == ["zed"]


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_plugins_skills_do_not_reach_opencode(box, scope):
    def in_opencode():
        return {found.name: found.state for found in feature(box).skills("opencode")}

    box.wb.install_plugins("claude-code", make(box, "claude-code"), scope=scope).apply()
    assert in_opencode() == {"lint": "off"}
    shutil.rmtree(box.path("~/src/kit/skills"))
    box.write("~/src/kit/skills/tidy/SKILL.md", skill("tidy"))
    box.wb.update_plugin("claude-code", "kit").apply()
    assert in_opencode() == {"tidy": "off"}
    box.wb.remove_plugin("claude-code", "kit").apply()
    for name in ("lint", "tidy"):
        box.write(f"~/.agents/skills/{name}/SKILL.md", skill(name))
    assert in_opencode() == {"lint": "listed", "tidy": "listed"}


def test_no_settings_are_made_for_an_agent_that_is_not_here(box):
    shutil.rmtree(box.path(OPENCODE).parent)
    box.write("~/.claude/skills/pdf/SKILL.md", skill("pdf"))
    box.wb.install_plugins("claude-code", make(box, "claude-code")).apply()
    assert not box.path(OPENCODE).parent.exists()


def test_your_own_skill_of_that_name_is_not_switched_off(box):
    box.write("~/.agents/skills/lint/SKILL.md", skill("lint"))
    change = box.wb.install_plugins("claude-code", make(box, "claude-code")).apply()
    assert any("may take it for your own" in note for note in change.notes)
    assert box.json(OPENCODE) == {}


def test_a_plugins_skill_is_not_taken_for_one_of_your_own(box):
    make(box, "claude-code", "~/.claude/skills/kit")
    assert feature(box).reach(["claude-code", "opencode", "codex"])[1] == []
    assert not box.wb.import_from("opencode", "codex")
    with pytest.raises(WorkbenchError, match="comes with kit"):
        box.wb.remove_skill("lint")
