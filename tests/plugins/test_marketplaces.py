"""Plugins that a marketplace.json describes. The conformance tests hold `SKILLS` against Claude Code."""

import pytest

from tests.plugins.kits import rows
from tests.plugins.marketplaces import ENTRIES, NAMES, SKILLS, listed, marketplace, with_commands
from tests.sandbox import CLAUDE
from tests.skills.making import skill
from workbench import WorkbenchError


@pytest.mark.parametrize("agent", ["claude-code", "agents-app"])
def test_each_entry_is_offered_with_its_own_skills(box, agent):
    offers = box.wb.plugins_in(agent, marketplace(box)).set_index("name")
    assert "only manifest" in offers.problem["clash"]
    assert {name: brings["skill"] for name, brings in offers.brings.drop("clash").items()} == SKILLS


def test_they_are_installed_and_updated_apart(box):
    box.wb.install_plugins("claude-code", marketplace(box), [*SKILLS]).apply()
    assert listed(box.wb) == NAMES
    box.write("~/market/skills/zq-c/SKILL.md", skill("zq-c", "Newer"))
    assert not box.wb.update_plugin("claude-code", "docs")
    box.wb.update_plugin("claude-code", "other").apply()
    assert "Newer" in box.read("~/.claude/skills/other/skills/zq-c/SKILL.md")
    assert listed(box.wb) == NAMES


@pytest.mark.parametrize("kind", ["directory", "github"])
def test_those_that_claude_code_installed_are_read_with_their_entries(box, kind):
    top = str(box.path(marketplace(box)))
    folders = {entry["name"]: top if entry["source"] == "./" else f"{top}/plugins/{entry['name']}" for entry in ENTRIES}
    records = {f"{name}@market": [{"scope": "user", "installPath": folder}] for name, folder in folders.items()}
    box.write("~/.claude/plugins/installed_plugins.json", {"version": 2, "plugins": records})
    known = {"source": {"source": kind, "path": top}, "installLocation": top}
    box.write("~/.claude/plugins/known_marketplaces.json", {"market": known})
    box.write(CLAUDE, {"enabledPlugins": dict.fromkeys(records, True)})
    assert listed(box.wb) == NAMES
    assert rows(box, "claude-code")["clash"].state == "broken"


def test_an_entrys_commands_add_to_the_usual_ones_and_an_undescribed_skill_is_not_listed(box):
    box.wb.install_plugins("claude-code", with_commands(box), ["bare"]).apply()
    assert rows(box, "claude-code")["bare"].brings["command"] == ["zq-more", "zq-usual"]
    assert [*box.wb.skills("claude-code").query("state == 'on request'").name] == ["bare:zq-broken"]


def test_what_an_entry_runs_is_in_the_review(box):
    entry = {"name": "bare", "source": "./plugins/bare", "mcpServers": {"db": {"command": "db-mcp"}}}
    source = marketplace(box, [entry | {"lspServers": {"go": {"command": "gopls"}}}])
    (risk,) = box.wb.install_plugins("claude-code", source, ["bare"]).plan.risks
    assert "1 language server. It runs: db-mcp." in risk


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"source": {"source": "github", "repo": "acme/kit"}}, "Install it from acme/kit"),
        ({"source": "../outside"}, "leads out of the source"),
        ({"source": "./absent"}, "holds no files"),
        ({"source": "./plugins/bare", "skills": ["../both"]}, "leads out of its folder"),
        ({"source": "./plugins/bare", "version": []}, "version"),
    ],
)
def test_an_entry_that_cannot_be_installed_says_why(box, entry, said):
    box.write("~/outside/skills/x/SKILL.md", skill("x"))
    with pytest.raises(WorkbenchError, match=said):
        box.wb.install_plugins("claude-code", marketplace(box, [entry | {"name": "kit"}]), ["kit"])


@pytest.mark.parametrize("content", ["{", "[]", '{"plugins": [1]}', b"\xff\xfe"])
def test_a_broken_marketplace_hides_no_plugin_with_a_manifest(box, content):
    box.write(f"{marketplace(box)}/.claude-plugin/marketplace.json", content)
    offers = box.wb.plugins_in("claude-code", "~/market")
    assert [*offers.name[offers.problem.isna()]] == ["both", "clash"]
    assert "marketplace.json" in offers.problem.iloc[-1]
