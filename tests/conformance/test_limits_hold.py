"""Enforcement is shown as on exactly where the real agent is stopped, also with the hooks written for Windows."""

import re
from pathlib import Path

import pytest

from tests.conformance.prompting import prompt
from tests.limits.guards import HOOKS, POWERSHELL, needs_powershell
from tests.limits.hook_edits import CLAUDE_EDITS, CODEX_EDITS
from workbench.files.workspace import Workspace


def enforce(wb, agent):
    wb.set_limits(cost_per_day=0).apply()
    wb.enforce_limits(agent).apply()
    return wb


def is_stopped_and_is_on(real, mock, agent):
    return not prompt(real, mock, agent)[0], real.workbench().enforcement().set_index("agent").state[agent] == "on"


@pytest.mark.parametrize(("edit", "holds"), CODEX_EDITS)
def test_codexs_hooks_file(box, real, mock, edit, holds):
    enforce(real.workbench(), "codex")
    box.write(HOOKS, edit(box.json(HOOKS)))
    assert is_stopped_and_is_on(real, mock, "codex") == (holds, holds)


@pytest.mark.parametrize("text", ["allow_managed_hooks_only = true", "[features]\nhooks = false"])
def test_codexs_requirements(box, real, mock, private_etc, text):
    enforce(real.workbench(), "codex")
    box.write("/etc/codex/requirements.toml", text)
    assert is_stopped_and_is_on(real, mock, "codex") == (False, False)


@pytest.mark.usefixtures("private_etc")
@pytest.mark.parametrize(("file", "added", "holds"), CLAUDE_EDITS)
def test_claude_codes_settings(box, real, mock, file, added, holds):
    enforce(real.workbench(), "claude-code")
    box.write(file, Workspace().data(box.path(file)) | added)
    assert is_stopped_and_is_on(real, mock, "claude-code") == (holds, holds)


def test_claude_code_without_logs(box, real, mock):
    wb = enforce(real.workbench(), "claude-code")
    wb.set_limits(cost_per_day=None, tokens_per_day=1).apply()
    box.write(".claude/settings.json", {"env": {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"}})
    prompt(real, mock, "claude-code")
    assert is_stopped_and_is_on(real, mock, "claude-code") == (False, False)


@pytest.mark.parametrize("agent", ["claude-code", pytest.param("codex", marks=needs_powershell)])
def test_the_hook_for_windows(box, real, mock, private_etc, agent):
    if agent == "codex":
        # It runs hooks in the user's own shell.
        users = Path("/etc/passwd")
        users.write_text(re.sub(r"(?m)^(root:.*:).*$", rf"\1{POWERSHELL}", users.read_text()))
    wb = enforce(box.unsealed(platform="windows", **real.environ), agent)
    assert not prompt(real, mock, agent)[0]
    assert [*wb.stopped().agent] == [agent]
    next(box.home.rglob("workbench-guard-*.py")).unlink()
    assert prompt(real, mock, agent)[0]
