"""The first release wrote module paths into agents' files. The guard fails open, so a move would go unnoticed."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.sandbox import CLAUDE
from tests.spend.logs import TRANSCRIPT, jsonl, reply

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sample was written on Linux")


@pytest.fixture(autouse=True)
def installed(box):
    python = Path(sys.executable).with_name("python")
    for name, text in json.loads(Path(__file__).with_name("installed-by-first.json").read_text()).items():
        box.write(name, text.replace("{home}", str(box.home)).replace("{python}", str(python)))


def test_its_guard_is_on_and_still_stops_a_prompt(box):
    box.wb.set_limits(tokens_per_day=10).apply()
    assert box.wb.enforcement().set_index("agent").state["claude-code"] == "on"
    (hook,) = box.json(CLAUDE)["hooks"]["UserPromptSubmit"][0]["hooks"]

    def answer():
        event = json.dumps({"session_id": "s1", "cwd": str(box.project)})
        return subprocess.check_output(hook["command"], shell=True, input=event, text=True)

    assert answer() == ""
    box.write(TRANSCRIPT, jsonl(reply("a", 100, at=datetime.now(UTC).isoformat())))
    assert json.loads(answer())["decision"] == "block"


def test_its_resource_server_still_answers(box):
    (server,) = box.json("~/.claude.json")["mcpServers"].values()
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([server["command"], *server["args"]], **pipes) as process:
        process.stdin.write(json.dumps(request) + "\n")
        process.stdin.flush()
        assert "serverInfo" in json.loads(process.stdout.readline())["result"]
