"""The hooks that are written on Windows, run as each agent runs them there."""

import json
import subprocess
import sys

import pytest

from tests.limits.guards import POWERSHELL, needs_powershell
from tests.sandbox import CLAUDE, GEMINI

IN_POWERSHELL = [("codex", "~/.codex/hooks.json", "UserPromptSubmit"), ("gemini-cli", GEMINI, "BeforeAgent")]
AWKWARD = "R&D $HOME `n it's \N{LEFT DOUBLE QUOTATION MARK}é"


def enforce(box, agent, file, event):
    wb = box.unsealed(platform="windows", WORKBENCH_DATA_DIR=str(box.home / AWKWARD))
    wb.set_limits(cost_per_day=0).apply()
    wb.enforce_limits(agent).apply()
    return wb, box.json(file)["hooks"][event][0]["hooks"][0]


def run(box, *command):
    event = json.dumps({"session_id": "s1", "cwd": str(box.project)})
    return subprocess.run(command, input=event, capture_output=True, text=True, check=False)


def delete_script(box):
    next(box.home.rglob("workbench-guard-*.py")).unlink()


@pytest.mark.parametrize(("agent", "file", "event"), IN_POWERSHELL)
def test_the_command_is_written_for_powershell(box, monkeypatch, agent, file, event):
    monkeypatch.setattr(sys, "executable", r"C:\Program Files\$x\python.exe")
    command = enforce(box, agent, file, event)[1]["command"]
    assert command.startswith('& "C:/Program Files/`$x/python.exe" "-E" "-P" "')
    assert command.endswith('.py" "prompt"; exit 0')


@needs_powershell
@pytest.mark.parametrize(("agent", "file", "event"), IN_POWERSHELL)
def test_powershell_passes_on_the_refusal_and_survives_a_missing_script(box, agent, file, event):
    command = POWERSHELL, "-NoProfile", "-Command", enforce(box, agent, file, event)[1]["command"]
    assert "the limit is $0.00" in json.loads(run(box, *command).stdout)["reason"]
    delete_script(box)
    assert (run(box, *command).returncode, run(box, *command).stdout) == (0, "")


def test_claude_code_needs_no_shell(box):
    wb, handler = enforce(box, "claude-code", CLAUDE, "UserPromptSubmit")
    command = handler["command"], *handler["args"]
    assert json.loads(run(box, *command).stdout)["decision"] == "block"
    assert wb.enforcement().state[0] == "on"
    delete_script(box)
    assert run(box, *command).returncode == 1, "2 would block the prompt"
    wb.release_limits("claude-code").apply()
    assert "hooks" not in box.json(CLAUDE)


def test_a_hook_written_for_git_bash_is_replaced_where_it_stands(box):
    wb, _ = enforce(box, "claude-code", CLAUDE, "UserPromptSubmit")
    fresh = box.json(CLAUDE)
    earlier = {"type": "command", "command": '"python" "C:/limits/workbench-guard-claude-code.py" "prompt" || exit 0'}
    box.write(CLAUDE, {"hooks": {"UserPromptSubmit": [{"hooks": [earlier]}]}})
    assert "enforce again" in wb.enforcement().reason[0]
    wb.enforce_limits("claude-code").apply()
    assert box.json(CLAUDE) == fresh
