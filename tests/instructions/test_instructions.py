from datetime import UTC, datetime

import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED
from tests.spend.logs import TRANSCRIPT, jsonl, reply
from workbench import WorkbenchError
from workbench.shared.tokens import estimate_tokens


def loaded(box, agent, folder="."):
    parts = box.at(folder).instructions(agent, cost=False)
    names = parts[parts.loaded].path
    return [name.removeprefix(f"{box.project}/").replace(str(box.home), "~") for name in names]


def part(box, agent, name, folder="."):
    return box.at(folder).instructions(agent, cost=False).set_index("path").loc[str(box.path(name))]


def test_codex_loses_the_end_of_a_nested_file_to_its_byte_budget(box):
    line = "x" * 63 + "\n"
    box.write(CODEX, "")
    box.write("AGENTS.md", line * 480)
    box.write("src/AGENTS.md", line * 80)
    nested = part(box, "codex", "src/AGENTS.md", "src")
    assert (nested.bytes, nested.lost_bytes, nested.lost_from_line) == (2048, 3072, 33)
    assert "3,072 bytes are lost, from line 33" in " ".join(box.at("src").findings().message)


def test_claude_code_follows_four_imports_and_none_in_code(box):
    box.write("CLAUDE.md", "@1.md and `@quoted.md`\n```\n@fenced.md\n```\nme@example.com")
    for name in ("quoted", "fenced"):
        box.write(f"{name}.md", name)
    for number in range(1, 6):
        box.write(f"{number}.md", f"@{number + 1}.md @CLAUDE.md")
    assert loaded(box, "claude-code") == ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"]
    assert "only 4 are followed" in part(box, "claude-code", "5.md").reason


def test_a_rule_with_paths_waits_for_its_files(box):
    box.write(".claude/rules/always.md", "a")
    box.write(".claude/rules/tests.md", "---\npaths: ['*.test.ts']\n---\nb")
    assert loaded(box, "claude-code") == [".claude/rules/always.md"]
    assert part(box, "claude-code", ".claude/rules/tests.md").later


@pytest.mark.parametrize(
    ("agent", "files", "lost"),
    [
        ("claude-code", ["CLAUDE.md"], "AGENTS.md"),
        ("opencode", ["AGENTS.md"], "CLAUDE.md"),
        ("codex", ["AGENTS.md"], "CLAUDE.md"),
        ("gemini-cli", ["GEMINI.md"], "AGENTS.md"),
        ("zed", [".rules"], "AGENTS.md"),
    ],
)
def test_a_file_that_does_not_load_is_listed_with_the_reason(box, agent, files, lost):
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".rules"):
        box.write(name, name)
    assert loaded(box, agent) == files
    assert part(box, agent, lost).reason


@pytest.mark.parametrize("content", [b"\xef\xbb\xbfBe brief.", b"Be brief."])
def test_a_byte_order_mark_is_not_counted(box, content):
    box.write("AGENTS.md", content)
    assert part(box, "codex", "AGENTS.md").tokens == estimate_tokens("Be brief.")


def test_tokens_are_scaled_for_claude_by_its_release():
    text = "word " * 999
    counts = [estimate_tokens(text, model) for model in ("gpt-5", "claude-sonnet-4-5-20250929", "opus[1m]")]
    assert counts == pytest.approx([1000, 1190, 1550], rel=0.02)
    assert estimate_tokens("<|endoftext|>") > 1


def test_a_part_costs_what_the_last_month_would_have_charged_for_it(box):
    box.write("~/.claude/CLAUDE.md", "word " * 999)
    now, cached = datetime.now(UTC).isoformat(), {"cache_read_input_tokens": 5000}
    recent = [reply("a", at=now), reply("b", at=now, usage=cached), reply("c", at=now, usage=cached)]
    box.write(TRANSCRIPT, jsonl(reply("long ago"), *recent))
    own = box.wb.instructions("claude-code").iloc[0]
    assert own.usd_per_month == pytest.approx(own.tokens * (3 + 0.3 + 0.3) / 1e6)


@pytest.mark.parametrize(("scope", "shared"), [("user", "~/.agents/AGENTS.md"), ("project", "AGENTS.md")])
def test_one_change_shares_a_file_with_every_agent_and_undo_takes_it_back(box, scope, shared):
    agents = ["claude-code", "codex", "gemini-cli", "opencode"]
    for file in (CLAUDE, GEMINI, OPENCODE, ZED):
        box.write(file, {})
    box.write(CODEX, "")
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    box.write("CLAUDE.md", "Mine.\r\n")
    box.write(shared, "For all.\n")

    def reached():
        parts = box.wb.instructions(cost=False)
        return [
            agent
            for agent in agents
            if any(
                box.path(path).resolve() == box.path(shared)
                for path in parts[parts.loaded & (parts.agent == agent)].path
            )
        ]

    before = reached()
    box.wb.share("instructions", scope).apply()
    assert before != reached() == agents
    assert not box.wb.share("instructions", scope)
    box.wb.undo()
    assert (reached(), box.read("CLAUDE.md")) == (before, "Mine.\r\n")


def test_read_only_agents_appear_only_where_present_and_are_never_written(box):
    assert "cursor" not in [*box.wb.agents().id]
    box.write("~/.cursor/cli-config.json", {"model": "m"})
    box.write("AGENTS.md", "a")
    assert "cursor" in [*box.wb.agents().id]
    assert loaded(box, "cursor") == ["AGENTS.md"]
    assert not box.wb.reach().query("agent == 'cursor'").checked.any()
    with pytest.raises(WorkbenchError, match="read-only"):
        box.wb.set("cursor", "model", "n")
