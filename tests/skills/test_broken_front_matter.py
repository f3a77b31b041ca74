"""Each agent has its own way with front matter that is not YAML. The conformance tests hold this table too."""

import pytest

from tests.skills.front_matter import AGENTS, READINGS, RULES, write_rules, write_skills
from workbench.skills.service import SkillsService


@pytest.mark.parametrize("agent", AGENTS)
def test_the_description_is_the_one_that_the_agent_sends(box, agent):
    write_skills(box)
    skills = box.wb.source.feature(SkillsService).skills(agent)
    ours = {skill.name: " ".join(skill.description.split()) for skill in skills if skill.state == "listed"}
    wanted = {text: by_agent[AGENTS.index(agent)] for text, by_agent in READINGS.items()}
    assert {text: ours.get(f"zq{number}") for number, text in enumerate(READINGS)} == wanted


def test_claude_code_always_loads_a_rule_whose_paths_it_cannot_read(box):
    write_rules(box)
    assert [*box.wb.instructions("claude-code").sort_values("path").loaded] == [*RULES.values()]


def test_the_first_line_is_what_is_counted_and_the_cause_is_found(box):
    box.write("~/.claude/settings.json", {})
    box.write("~/.claude/skills/pdf/SKILL.md", "---\ndescription: >\n  Folded\nx: a: b\n---\n# Reads PDF files\n")
    assert [*box.wb.skills("claude-code").description_bytes] == [len("Reads PDF files")]
    assert any("not valid YAML" in message for message in box.wb.findings().message)
