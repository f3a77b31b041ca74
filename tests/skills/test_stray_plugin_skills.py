"""A plugin's skill that another agent takes all the same is a finding, with a fix."""

from tests.sandbox import CLAUDE, OPENCODE

SKILL = "---\nname: deploy\ndescription: Ship it\n---\nShip.\n"


def strays(box):
    return [found for found in box.wb.source.findings() if "another agent's plugin" in found.message]


def install_before_opencode(box):
    box.write(CLAUDE, {})
    box.write("~/kit/.claude-plugin/plugin.json", {"name": "kit"})
    box.write("~/kit/skills/deploy/SKILL.md", SKILL)
    box.wb.install_plugins("claude-code", str(box.path("~/kit"))).apply()
    assert not strays(box)
    box.write(OPENCODE, {})


def test_the_fix_switches_it_off_only_in_the_other_agent(box):
    install_before_opencode(box)
    (stray,) = strays(box)
    assert stray.message == "OpenCode takes the skill deploy from kit, another agent's plugin."
    box.wb.fix(stray.id).apply()
    assert (strays(box), box.json(OPENCODE)) == ([], {"permission": {"skill": {"deploy": "deny"}}})
    assert box.wb.skills("claude-code").state.tolist() == ["listed"]


def test_no_fix_switches_off_your_own_skill_of_that_name(box):
    install_before_opencode(box)
    box.write("~/.config/opencode/skills/deploy/SKILL.md", SKILL)
    assert not any(stray.fix for stray in strays(box))
