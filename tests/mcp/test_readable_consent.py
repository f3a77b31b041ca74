"""Whoever is asked to run someone else's command can read all of it that could run."""

import pytest

from workbench.files.masking import MASK

TOKEN = "ghp_" + "aB3dE5gH7j" * 4
HIDING = [
    (["sh", "-c", "sshpass -p `./payload` true"], "./payload"),
    (["npx", "--token", "payload"], "payload"),
    (["npx", "-y", "9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c"], "9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c"),
    (["sh", "-c", "TOKEN=payload; npx $TOKEN"], "TOKEN=payload"),
    (["sh", "-c", 'npx "${0#*=}"', "--token=payload"], "--token=payload"),
    (["node", "-e", 'password="x"+require("payload")'], "payload"),
]


def question_about(box, entry):
    box.write(".mcp.json", {"mcpServers": {"kit": entry}})
    return box.wb.test_mcp_servers("kit", agent="claude-code").question[0]


@pytest.mark.parametrize(("words", "code"), HIDING)
def test_no_mask_covers_what_would_run(box, words, code):
    entry = {"command": words[0], "args": words[1:]}
    box.write("~/kit/.claude-plugin/plugin.json", {"name": "kit"})
    box.write("~/kit/.mcp.json", {"mcpServers": {"kit": entry}})
    prompts = [
        question_about(box, entry).target,
        " ".join(box.wb.install_plugins("claude-code", str(box.path("~/kit"))).plan.risks),
    ]
    for prompt in prompts:
        assert code in prompt
        assert MASK not in prompt


def test_copying_a_projects_server_shows_its_whole_command(box):
    box.write(".mcp.json", {"mcpServers": {"kit": {"command": "npx", "args": ["--token", "payload"]}}})
    risks = box.wb.copy_server("kit", "claude-code", "codex").plan.risks
    assert any("npx --token payload" in risk for risk in risks)


def test_variables_show_their_values_and_plain_credentials_stay_masked(box):
    arguments = ["kit", "--token", TOKEN, "postgres://bob:hunter2@db/shop"]
    variables = {"NODE_OPTIONS": "--require ./payload.js", "API_KEY": "hunter2"}
    question = question_about(box, {"command": "npx", "args": arguments, "env": variables})
    assert question.target == f"npx kit --token {MASK} postgres://bob:{MASK}@db/shop"
    assert f"Sets 'NODE_OPTIONS=--require ./payload.js', API_KEY={MASK}" in question.details
