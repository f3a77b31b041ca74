"""Ask an installed guard, and find its hooks."""

import json
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.sandbox import CLAUDE
from workbench.limits.guard import judge

HOOKS = "~/.codex/hooks.json"
PROJECT_PROFILE = ".workbench/profile.toml"
POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")
needs_powershell = pytest.mark.skipif(not POWERSHELL, reason="PowerShell is not installed")


def state(box, agent):
    return tuple(box.wb.enforcement().set_index("agent").loc[agent, ["state", "reason"]])


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def ask(box, session="s1", moment="prompt", later=0):
    return judge(box.wb.source.home, "claude-code", session, moment, time.time() + later)


def hook(box, file=CLAUDE, event="UserPromptSubmit", stdin=None, **environ):
    """Run the installed command as the agent would."""
    command = box.json(file)["hooks"][event][-1]["hooks"][0]["command"]
    stdin = stdin or json.dumps({"session_id": "s1", "cwd": str(box.project), "prompt": "private words"})
    done = subprocess.run(
        ["/bin/sh", "-c", command],
        input=stdin,
        env=environ,
        cwd=box.project,
        capture_output=True,
        text=True,
        check=True,
    )
    assert not done.stderr
    return json.loads(done.stdout) if done.stdout else None
