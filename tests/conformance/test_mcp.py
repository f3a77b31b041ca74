"""What we write is what the real programs list and start."""

import json
import socket
import sys

import pytest

from tests.sandbox import CODEX
from workbench.context.mcp.feature import McpFeature

AGENTS = ["claude-code", "codex", "gemini-cli", "opencode"]
SERVER = """
import json, os, sys
open(sys.argv[1], "w").write(os.environ.get("SHOP_TOKEN", "unset"))
for call in map(json.loads, sys.stdin):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
    if "id" in call:
        result = {"initialize": hello, "tools/list": {"tools": []}}.get(call["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


def listing(real, agent):
    done = real.run(agent, "mcp", "list")
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def start_servers(real, agent):
    if agent != "codex":
        return listing(real, agent)
    # Its list starts nothing, and only a thread reads the project's file.
    with real.start("codex", "app-server") as server:

        def call(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(each for each in map(json.loads, server.stdout) if each.get("id") == method)["result"]

        call("initialize", clientInfo={"name": "test", "version": "1"})
        thread = call("thread/start", cwd=str(real.box.project))["thread"]
        call("mcpServerStatus/list", threadId=thread["id"])
        server.communicate()
    return listing(real, agent)


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_copied_server_is_listed_and_started_with_its_secret(box, real, agent, scope):
    box.write(CODEX, f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    box.write("~/.claude/settings.json", {"enableAllProjectMcpServers": True})
    box.write("~/.claude.json", {"projects": {str(box.project): {"hasTrustDialogAccepted": True}}})
    seen = box.root / "seen"
    local = {
        "command": sys.executable,
        "args": [str(box.write("~/server.py", SERVER)), str(seen)],
        "env": {"SHOP_TOKEN": "${env:SHOP_TOKEN}"},
    }
    box.write("~/.cursor/mcp.json", {"mcpServers": {"shop": local}})
    if (agent, scope) == ("opencode", "project"):
        real.environ["SHOP_TOKEN"] = "dummy-token"
    wb = real.workbench()
    wb.copy_server("shop", "cursor", agent, scope).apply()
    if "SHOP_TOKEN" not in real.environ:
        wb.set_server_secret(agent, "shop", "SHOP_TOKEN", "dummy-token").apply()
    assert "shop" in start_servers(real, agent)
    assert seen.read_text() == "dummy-token"

    seen.unlink()
    wb.switch_server(agent, "shop", on=False, here=scope == "user").apply()
    assert not any(each.enabled for each in wb.source.feature(McpFeature).servers(agent))
    start_servers(real, agent)
    assert not seen.exists()


@pytest.mark.parametrize("agent", AGENTS)
def test_a_copied_remote_server_is_listed(box, real, agent):
    with socket.socket() as ours:
        # Bound but not listening, so that connecting is refused at once.
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/mcp"
        box.write("~/.cursor/mcp.json", {"mcpServers": {"docs": {"url": url, "headers": {"X-Key": "${env:DOCS_KEY}"}}}})
        real.environ["DOCS_KEY"] = "dummy"
        real.workbench().copy_server("docs", "cursor", agent).apply()
        assert url in listing(real, agent)
