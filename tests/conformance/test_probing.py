"""Test against the real server-everything, and count calls in logs that the real agents write."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.conformance.mock_server import Handler, Mock
from tests.mcp.stand_in_servers import configure
from tests.sandbox import CODEX, GEMINI, OPENCODE
from workbench.context.call_counts import skill_calls
from workbench.mcp.call_counts import server_calls

SKILL = "---\nname: deploy\ndescription: Ship it\n---\nShip it.\n"


@pytest.fixture
def everything():
    return str(Path(os.environ["REAL_AGENTS"]) / "@modelcontextprotocol/server-everything/dist/index.js")


@contextmanager
def listening(script, transport):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environ = {"PATH": os.environ["PATH"], "PORT": str(port)}
    with subprocess.Popen(["node", script, transport], env=environ, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not psutil.Process(server.pid).net_connections():
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_server_everything_connects_on_all_three_transports(box, everything):
    with listening(everything, "streamableHttp") as http, listening(everything, "sse") as sse:
        configure(
            box,
            local={"command": "node", "args": [everything, "stdio"]},
            http={"type": "http", "url": f"{http}/mcp"},
            sse={"type": "sse", "url": f"{sse}/sse"},
        )
        results = box.wb.test_mcp_servers(agent="claude-code")
    assert [*results.state] == ["ok"] * 3, [*results.message]
    for tools in results.tools:
        assert {"echo", "get-sum"} <= {tool.name for tool in tools}
    assert results.tokens.nunique() == 1
    assert not [child for child in psutil.Process().children(recursive=True) if everything in child.cmdline()]


def test_claude_codes_calls_are_counted_once_across_a_fork(box, real, everything):
    configure(box, **{"my-docs": {"command": "node", "args": [everything]}})
    box.write("~/.claude/skills/deploy/SKILL.md", SKILL)
    with Mock() as mock:
        real.environ["ANTHROPIC_BASE_URL"] = mock.url
        mock.script = [{"tools": [("mcp__my-docs__echo", {"message": "hi"}), ("Skill", {"skill": "deploy"})]}]
        real.run("claude-code", "-p", "Go.", "--allowedTools", "mcp__my-docs,Skill")
        real.run("claude-code", "-p", "/deploy", "--continue", "--fork-session")
    assert len([*box.path("~/.claude/projects").glob("*/*.jsonl")]) == 2
    assert server_calls(box.wb.source) == {("claude-code", "my-docs"): 1}
    assert skill_calls(box.wb.source) == {("claude-code", "deploy"): 2}


def test_codexs_calls_are_counted(box, real, everything):
    skill = box.write("~/.agents/skills/deploy/SKILL.md", SKILL)
    with Mock() as mock:
        provider = f'name = "mock"\nbase_url = "{mock.url}/v1"\nwire_api = "responses"'
        server = f'command = "node"\nargs = ["{everything}"]\nrequired = true'
        box.write(
            CODEX, f'model_provider = "mock"\n[model_providers.mock]\n{provider}\n[mcp_servers.my-docs]\n{server}\n'
        )
        calls = [("echo", {"message": "hi"}, "mcp__my_docs"), ("exec_command", {"cmd": f"cat {skill}"})]
        mock.script = [{"tools": calls}]
        real.run("codex", "exec", "Use $deploy")
    assert "Echo: hi" in str(mock.requests[-1])
    assert server_calls(box.wb.source) == {("codex", "my-docs"): 1}
    assert skill_calls(box.wb.source) == {("codex", "deploy"): 2}


class GeminiHandler(Handler):
    def do_POST(self):  # noqa: N802 - named by http.server
        asked = self.rfile.read(int(self.headers["content-length"])).decode()
        _, step = self.server.mock.take(asked)
        calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in step.get("tools", [])]
        reply = {"content": {"role": "model", "parts": calls or [{"text": "Done."}]}, "finishReason": "STOP"}
        self.start({})
        self.wfile.write(f"data: {json.dumps({'candidates': [reply]})}\n\n".encode())


def test_gemini_clis_calls_are_counted(box, real, everything):
    box.write("~/.gemini/skills/deploy/SKILL.md", SKILL)
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    servers = {"my_docs": {"command": "node", "args": [everything]}}
    box.write(GEMINI, {"security": {"auth": {"selectedType": "gemini-api-key"}}, "mcpServers": servers})
    with Mock() as mock:
        mock.server.RequestHandlerClass, real.environ["GOOGLE_GEMINI_BASE_URL"] = GeminiHandler, mock.url
        mock.script = [{"tools": [("mcp_my_docs_echo", {"message": "hi"}), ("activate_skill", {"name": "deploy"})]}]
        real.run("gemini-cli", "-p", "Go.", "-m", "gemini-2.5-flash", "--yolo")
    assert server_calls(box.wb.source) == {("gemini-cli", "my_docs"): 1}
    assert skill_calls(box.wb.source) == {("gemini-cli", "deploy"): 1}


def test_opencodes_calls_are_counted_once_across_a_fork(box, real, everything):
    box.write("~/.config/opencode/skills/deploy/SKILL.md", SKILL)
    with Mock() as mock:
        options = {"baseURL": f"{mock.url}/v1", "apiKey": "dummy"}
        provider = {"mock": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"m": {}}}}
        servers = {"my.docs": {"type": "local", "command": ["node", everything]}}
        box.write(OPENCODE, {"model": "mock/m", "provider": provider, "mcp": servers})
        mock.script = [{"tools": [("my_docs_echo", {"message": "hi"}), ("skill", {"name": "deploy"})]}]
        real.run("opencode", "run", "--pure", "--title", "t", "Go.")
        real.run("opencode", "run", "--pure", "--continue", "--fork", "Again.")
    assert all(said in str(mock.requests[-1]) for said in ("Echo: hi", "Again."))
    assert server_calls(box.wb.source) == {("opencode", "my.docs"): 1}
    assert skill_calls(box.wb.source) == {("opencode", "deploy"): 1}
