"""An agent with neither a program nor a settings file is still found by what else it has."""

import pytest

from tests.spend.logs import TRANSCRIPT, jsonl, reply, rollout

SKILL = "---\nname: notes\ndescription: Takes notes.\n---\nTake notes.\n"


def present(box):
    return [agent.id for agent in box.wb.source.agents() if agent.present]


@pytest.mark.parametrize(
    ("file", "agents"),
    [
        ("~/.claude/skills/notes/SKILL.md", ["claude-code"]),
        ("~/.claude/CLAUDE.md", ["claude-code"]),
        ("CLAUDE.md", ["claude-code"]),
        (TRANSCRIPT, ["claude-code"]),
        ("~/.codex/AGENTS.md", ["codex"]),
        (rollout("t"), ["codex"]),
        ("~/.gemini/GEMINI.md", ["gemini-cli"]),
        ("~/.gemini/tmp/shop/chats/session-1.jsonl", ["gemini-cli"]),
        ("~/.gemini/antigravity-cli/skills/notes/SKILL.md", ["antigravity"]),
        ("~/.config/opencode/skills/notes/SKILL.md", ["opencode"]),
        ("~/.local/share/opencode/opencode.db", ["opencode"]),
        ("~/.local/share/zed/threads/threads.db", ["zed"]),
        ("~/.zidane/skills/notes/SKILL.md", ["zidane"]),
        ("~/.agents-server/root/usage-history.json", ["agents-app"]),
        ("~/.cursor/mcp.json", ["cursor"]),
        ("~/.agents/skills/notes/SKILL.md", []),
        ("AGENTS.md", []),
    ],
)
def test_a_file_shows_the_agent_that_it_belongs_to(box, file, agents):
    box.write(file, SKILL)
    assert present(box) == agents


def test_empty_folders_show_nothing_and_a_linked_skill_does(box):
    box.path("~/.codex/skills").mkdir(parents=True)
    assert present(box) == []
    box.path("~/.codex/skills/notes").symlink_to(box.write("~/notes/SKILL.md", SKILL).parent)
    assert present(box) == ["codex"]


def test_its_skills_and_instructions_are_listed_and_the_profile_reaches_it(box):
    box.write("~/.claude/skills/notes/SKILL.md", SKILL)
    box.write("~/.claude/CLAUDE.md", "Be brief.\n")
    box.write(TRANSCRIPT, jsonl(reply("m1")))
    assert box.wb.skills().name.tolist() == ["notes"]
    assert str(box.path("~/.claude/CLAUDE.md")) in box.wb.instructions().path.tolist()
    box.wb.set("profile", "agent.effort", "high").apply()
    assert set(box.wb.drift().agent) == {"claude-code"}
