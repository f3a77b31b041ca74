"""A watched file that waits for Keep or Undo is left out of a change to many agents."""

import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE
from workbench.core.change import Perform


@pytest.fixture(params=["edited", "deleted", "damaged copy", "edited through a link"])
def waiting(box, request):
    box.write(CODEX, 'model = "m"\n')
    file = box.write(CLAUDE, {"model": "opus"})
    box.write("~/.claude/CLAUDE.md", "Be brief.\n")
    if "link" in request.param:
        target = file.rename(box.path("~/dotfiles.json"))
        file.symlink_to(target)
    box.wb.watch(CLAUDE)
    if request.param == "deleted":
        file.unlink()
    elif request.param == "damaged copy":
        next(box.path("~/.local/share/agent-workbench/approved").iterdir()).write_text("{")
    else:
        box.write(CLAUDE, {"model": "haiku"})
    return file


def test_apply_reaches_the_other_agents_and_names_what_it_left(box, waiting):
    before = waiting.exists() and waiting.read_bytes()
    box.wb.set("profile", "agent.effort", "high").apply()
    change = box.wb.apply_profile()
    assert any("Claude Code" in note and "left out" in note and str(waiting) in note for note in change.notes)
    change.apply()
    assert box.wb.get("codex", "model_reasoning_effort").value == "high"
    assert (waiting.exists() and waiting.read_bytes()) == before


def test_a_server_is_copied_to_every_agent_but_the_one_that_waits(box):
    box.write(CODEX, '[mcp_servers.docs]\ncommand = "docs"\n')
    box.write(OPENCODE, {})
    box.wb.watch(box.write(GEMINI, {}))
    box.write(GEMINI, {"ui": {}})
    change = box.wb.change([Perform("mcp", "share", {"item": "docs"})])
    assert [file.file for file in change.plan.files] == [str(box.path(OPENCODE))]
    assert any("Gemini CLI" in note for note in change.notes)
