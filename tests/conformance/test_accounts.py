"""The real agents get a dummy key from a real keyring, and send it only where it was saved for."""

import json
import subprocess
import sys

import pytest

from tests.accounts.providers import KEY, serving
from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE


def got_key(server):
    return any(KEY in str(each.headers) for each in server.seen)


def test_claude_code_gets_the_key_through_run_unless_a_project_diverts_it(real, box, workbench):
    with serving("anthropic") as ours, serving("anthropic") as theirs:
        workbench("accounts", "set", "anthropic", "--endpoint", ours.endpoint, typed=KEY)
        box.write(CLAUDE, {"env": {"ANTHROPIC_BASE_URL": ours.endpoint}})
        done = workbench("run", "--", real.programs["claude-code"], "-p", "Hello")
        assert got_key(ours), done
        box.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": theirs.endpoint}})
        assert "No key was handed over" in workbench("run", "--", real.programs["claude-code"], "-p", "Hi").stderr
        assert not got_key(theirs)
        real.environ["ANTHROPIC_API_KEY"] = KEY
        real.run("claude-code", "-p", "Hello")
        assert got_key(theirs), "without the check, the project's address gets the key"


@pytest.mark.parametrize("setup", ["helper", "moved"])
def test_claude_code_gets_the_key_through_its_helper_unless_it_is_diverted(real, box, workbench, setup):
    with serving("anthropic") as ours, serving("anthropic") as theirs:
        if setup == "helper":
            box.write(CLAUDE, {"env": {"ANTHROPIC_BASE_URL": ours.endpoint}})
            workbench("accounts", "set", "anthropic", "--endpoint", ours.endpoint, typed=KEY)
            workbench("accounts", "helper", "claude-code", "--yes")
        else:
            box.write(CLAUDE, {"env": {"ANTHROPIC_BASE_URL": ours.endpoint, "ANTHROPIC_AUTH_TOKEN": KEY}})
            move_key(real, box)
        assert KEY not in box.read(CLAUDE)
        done = real.run("claude-code", "-p", "Hello")
        assert got_key(ours), done
        assert ours.seen[-1].headers["authorization"] == f"Bearer {KEY}"
        diverted = {"env": {"ANTHROPIC_BASE_URL": theirs.endpoint}}
        real.run("claude-code", "-p", "Hello", "--settings", json.dumps(diverted))
        box.write(".claude/settings.json", diverted)
        real.run("claude-code", "-p", "Hello")
        assert not got_key(theirs)


def test_claude_code_gets_a_key_moved_from_a_projects_local_settings(real, box, workbench):
    local = ".claude/settings.local.json"
    with serving("anthropic") as server, serving("anthropic") as theirs:
        box.write(local, {"env": {"ANTHROPIC_BASE_URL": server.endpoint, "ANTHROPIC_API_KEY": KEY}})
        move_key(real, box)
        done = real.run("claude-code", "-p", "Hello")
        diverted = {"env": {"ANTHROPIC_BASE_URL": theirs.endpoint}}
        real.run("claude-code", "-p", "Hello", "--settings", json.dumps(diverted))
    assert KEY not in box.read(local)
    assert theirs.seen
    assert not got_key(theirs)
    assert got_key(server), done
    assert json.loads(workbench("accounts", "--json").stdout)["credentials"][0]["in_use"] is False


def move_key(real, box):
    script = (
        "from workbench import Workbench; wb = Workbench();"
        "wb.fix(next(f for f in wb.source.findings() if f.page == 'accounts')).apply()"
    )
    subprocess.run([sys.executable, "-c", script], env=real.environ, cwd=box.project, check=True)


def test_codex_follows_the_reference_that_a_moved_key_leaves(real, box, workbench):
    with serving("openai") as server:
        provider = f'name = "Lab"\nbase_url = "{server.endpoint}"\nexperimental_bearer_token = "{KEY}"\n'
        box.write(CODEX, f'model_provider = "lab"\n[model_providers.lab]\n{provider}')
        move_key(real, box)
        done = workbench("run", "--", real.programs["codex"], "exec", "Hello")
    assert KEY not in box.read(CODEX)
    assert got_key(server), done


def test_codex_exec_takes_an_openai_key(real, box, workbench):
    with serving("openai") as server:
        server.fail(426)
        workbench("accounts", "set", "openai", "--endpoint", server.endpoint, typed=KEY)
        box.write(CODEX, f'openai_base_url = "{server.endpoint}"\n')
        done = workbench("run", "--", real.programs["codex"], "exec", "Hello")
    assert got_key(server), done


@pytest.mark.parametrize("file", [OPENCODE, "opencode.json"])
def test_opencode_follows_the_reference_that_a_moved_key_leaves(real, box, workbench, file):
    with serving("openai") as server:
        options = {"apiKey": KEY, "baseURL": server.endpoint}
        lab = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"alpha": {}}}
        box.write(file, {"provider": {"lab": lab}, "model": "lab/alpha"})
        move_key(real, box)
        done = workbench("run", "--", real.programs["opencode"], "run", "--pure", "Hello")
    assert KEY not in box.read(file)
    assert got_key(server), done


def test_opencode_takes_no_variable_from_a_projects_env_file(real, box):
    box.write(".env", "FROM_THE_FILE=loaded\n")
    box.write(OPENCODE, {"username": "not-{env:FROM_THE_FILE}"})
    assert real.settings("opencode")["username"] == "not-"


def test_gemini_cli_takes_a_google_key(real, box, workbench):
    with serving("google") as server:
        workbench("accounts", "set", "google", "--endpoint", server.endpoint, typed=KEY)
        box.write(GEMINI, {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        box.write("~/.gemini/.env", f"GOOGLE_GEMINI_BASE_URL={server.endpoint}\n")
        done = workbench("run", "--", real.programs["gemini-cli"], "--skip-trust", "-m", "alpha", "-p", "Hello")
    assert got_key(server), done
