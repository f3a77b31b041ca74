"""A watched file that waits for Keep or Undo is left out of a change to many agents."""

import pytest

from tests.sandbox import CLAUDE, CODEX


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
