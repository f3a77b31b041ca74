"""Each text is so long that work by the square of its length would hold up the run for many minutes, or hours."""

import pytest

from tests.sandbox import CLAUDE, GEMINI, OPENCODE
from workbench import WorkbenchError
from workbench.snapshots.redaction import Redactor

REPEATS = 1_000_000


def imports(box, agent):
    parts = box.wb.instructions(agent, cost=False)
    return parts[parts.kind == "import"].path.tolist()


@pytest.mark.parametrize("unit", ["<!-- ", "<!--\n", "`"])
@pytest.mark.parametrize(("agent", "file"), [("claude-code", "CLAUDE.md"), ("gemini-cli", "GEMINI.md")])
def test_an_import_is_found_after_many_openings_that_never_close(box, agent, file, unit):
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    box.write(file, f"Text {unit * 2 * REPEATS} and\n@more.md")
    more = box.write("more.md", "More.")
    assert imports(box, agent) == [str(more)]


def test_a_closed_comment_still_hides_an_import_from_claude_code(box):
    box.write("CLAUDE.md", "<!-- @a.md -->\nText <!-- @b.md --> <!-- `@c.md` @d.md")
    files = [box.write(f"{name}.md", "More.") for name in "abcd"]
    assert imports(box, "claude-code") == [str(files[-1])]


@pytest.mark.parametrize(
    ("agent", "file", "unit"),
    [("claude-code", "~/.claude.json", "${a:-"), ("gemini-cli", GEMINI, "${a:-"), ("opencode", OPENCODE, "{env:")],
)
def test_a_server_is_listed_with_many_references_that_never_close(box, agent, file, unit):
    value = {"A": unit * (REPEATS // 4)}
    local = {"mcp": {"one": {"type": "local", "command": ["run"], "environment": value}}}
    box.write(file, local if file == OPENCODE else {"mcpServers": {"one": {"command": "run", "env": value}}})
    assert box.wb.mcp_servers(agent).name.tolist() == ["one"]


def test_a_skill_is_listed_with_a_policy_of_blank_lines_and_a_rule_of_brackets(box):
    box.write(".agents/skills/one/SKILL.md", "---\nname: one\ndescription: About it.\n---\n")
    box.write(".agents/skills/one/agents/openai.yaml", "\n" * REPEATS)
    box.write(OPENCODE, {"permission": {"skill": {"[" * (REPEATS // 4): "deny"}}})
    assert [*box.wb.skills("codex").state, *box.wb.skills("opencode").state] == ["listed", "listed"]


def test_a_snapshot_is_taken_with_endless_paths_and_patterns(box):
    box.write("opencode.json", {"instructions": ["a/" * REPEATS, "*a" * REPEATS]})
    box.write("CLAUDE.md", "@" + "a/" * (REPEATS // 10))
    box.write(CLAUDE, {"claudeMdExcludes": ["*a" * REPEATS]})
    assert "shop/CLAUDE.md" in [part.path for part in box.wb.snapshot().snapshot.inventory.instructions]


def test_braces_that_make_endless_patterns_are_refused_by_name(box):
    box.write("CLAUDE.md", "Text.")
    box.write(CLAUDE, {"claudeMdExcludes": ["{1..99999}.md"]})
    with pytest.raises(WorkbenchError, match="claudeMdExcludes"):
        box.wb.instructions("claude-code", cost=False)
    assert "claudeMdExcludes has over" in " ".join(box.wb.findings().message)


def test_a_sentence_of_dots_is_redacted(box):
    redactor = Redactor(box.wb.source.home, [], b"key", None)
    assert redactor.prose(f"(plumtree{'.' * REPEATS}plumtree's).") == "(…'s)."
