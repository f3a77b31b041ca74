"""We call listed the skills that the real programs offer to the model."""

import html
import json
import random
import re

import pytest

from tests.conformance.mock_server import Mock
from tests.conformance.prompting import PROMPTS, connect, offered, sent
from tests.sandbox import CODEX
from tests.skills.front_matter import AGENTS, READINGS, RULES, write_rules, write_skills
from workbench.skills.service import SkillsService

_OWNERS = (".claude", ".agents", ".codex", ".gemini", ".opencode")
_ROOTS = (
    *(f"{place}{owner}/skills" for place in ("~/", "", "src/") for owner in _OWNERS),
    *("~/.config/opencode/skills", "~/work/.claude/skills", "~/work/.agents/skills", ".opencode/skill"),
)
_PLAIN = "---\nname: NAME\ndescription: Does a thing.\n---\nBody.\n"
_SHAPES = (
    *(_PLAIN, "\ufeff" + _PLAIN, _PLAIN.replace("\n", "\r\n"), "# Only a heading\n", "---\nname: NAME\n---\nBody.\n"),
    *(_PLAIN.replace("Does a thing.", text) for text in ("Check this: and that", "[a\nx: {", ">\n  Folded\n  text")),
    *(_PLAIN.replace("name: NAME", line) for line in ("license: MIT", "name: NAME\ndisable-model-invocation: true")),
    _PLAIN.replace("NAME", "NAME-renamed"),
)
_ENTRY = re.compile(r"(?:\\n- |<name>)(zq[\w-]+(?::[\w-]+)?)")


def listed(wb, agent):
    skills = wb.skills(agent)
    return sorted(name for name in skills[skills.state == "listed"].name if name.startswith("zq"))


@pytest.mark.parametrize(("seed", "folder"), [(0, "."), (1, "src")])
@pytest.mark.parametrize("agent", PROMPTS)
def test_which_skills_are_listed(box, real, agent, seed, folder):
    chance = random.Random(seed)
    for number, root in enumerate(_ROOTS):
        for index, shape in enumerate(_SHAPES if "~/." in root else chance.sample(_SHAPES, 3)):
            box.write(f"{root}/zq{number}-{index}/SKILL.md", shape.replace("NAME", f"zq{number}-{index}"))
        for index, place in enumerate(("group/", ".hidden/")):
            box.write(f"{root}/{place}zq{number}-in{index}/SKILL.md", _PLAIN.replace("NAME", f"zq{number}-in{index}"))
    box.write("~/.claude/commands/zq-group/command.md", "Do it.\n")
    box.write("~/.agents/skills/zq1-0/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    with Mock() as mock:
        connect(box, real, mock, chance)
        ours = listed(real.workbench(folder), agent)
        theirs = sorted(_ENTRY.findall(sent(real, mock, agent, folder)))
    assert len(ours) > 5
    assert ours == theirs


@pytest.mark.parametrize("agent", PROMPTS)
def test_what_is_made_of_broken_front_matter(box, real, agent):
    write_skills(box)
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        if agent == "codex":
            box.write(CODEX, box.read(CODEX) + "\n[features]\nomit_skill_descriptions = false\n")
        request = sent(real, mock, agent)
    entries = re.findall(
        r"(?:- |<name>)(zq\d+)(?:: |</name>.*?<description>)(.*?)(?=\\n-| \(file|</desc|\\n\\n)", request
    )
    theirs = {name: " ".join(html.unescape(json.loads(f'"{text}"')).split()) for name, text in entries}
    assert [theirs.get(f"zq{number}") for number in range(len(READINGS))] == [
        by_agent[[*AGENTS].index(agent)] for by_agent in READINGS.values()
    ]


def test_which_rules_with_broken_front_matter_are_loaded(box, real):
    write_rules(box)
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        request = sent(real, mock, "claude-code")
    assert [f"RULE{number}X" in request for number in range(len(RULES))] == [*RULES.values()]


@pytest.mark.parametrize("agent", PROMPTS)
def test_installing_sharing_and_switching_take_effect(box, real, agent):
    for name in ("zq-kept", "zq-switched"):
        box.write(f"~/source/{name}/SKILL.md", _PLAIN.replace("NAME", name))
    box.write("~/.claude/skills/zq-shared/SKILL.md", _PLAIN.replace("NAME", "zq-shared"))
    box.write("~/.claude/settings.json", {})
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        wb = real.workbench()
        wb.install_skills("~/source").apply()
        wb.share("skills", "zq-shared").apply()
        for on, names in ((False, ["zq-kept", "zq-shared"]), (True, ["zq-kept", "zq-shared", "zq-switched"])):
            wb.switch_skill("zq-switched", agent, on=on).apply()
            assert offered(real, mock, agent) == listed(wb, agent) == names
        wb.switch_skill("zq-switched", agent, on=False).apply()
        wb.remove_skill("zq-switched").apply()
        wb.install_skills("~/source", ["zq-switched"]).apply()
        assert "zq-switched" in offered(real, mock, agent)


@pytest.mark.parametrize("agent", ["claude-code", "gemini-cli"])
def test_who_wins_a_name_clash(box, real, agent):
    for number, root in enumerate(_ROOTS):
        box.write(f"{root}/zq/SKILL.md", _PLAIN.replace("NAME", "zq").replace("Does a thing.", f"MARK{number}X"))
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        skills = real.workbench().skills(agent)
        assert re.findall(r"MARK\d+X", sent(real, mock, agent)) == [*skills[skills.state == "listed"].description]


@pytest.mark.parametrize("settings", [{}, {"model": "claude-haiku-4-5"}])
def test_descriptions_past_claude_codes_budget_are_left_out(box, real, settings):
    for number in range(300):
        text = _PLAIN.replace("NAME", f"zq{number}").replace("Does a thing.", "word " * 60 + "END")
        box.write(f"~/.claude/skills/zq{number}/SKILL.md", text)
    box.write("~/.claude/settings.json", settings)
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        ours = real.workbench().source.feature(SkillsService).listing("claude-code")
        assert ours.count("word END") == pytest.approx(sent(real, mock, "claude-code").count("word END"), abs=3)
