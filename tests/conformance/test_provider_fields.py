"""A credential's extra fields reach the provider from the real agents."""

from tests.accounts.providers import KEY, serving
from tests.sandbox import CLAUDE, CODEX, OPENCODE


def sent(server, header):
    return {seen.headers[header] for seen in server.seen if KEY in str(seen.headers)}


def test_claude_code_sends_the_workspace(real, box, workbench):
    with serving("anthropic") as server:
        workbench(
            "accounts", "set", "anthropic", "--endpoint", server.endpoint, "--field=workspace=wrkspc_1", typed=KEY
        )
        box.write(CLAUDE, {"env": {"ANTHROPIC_BASE_URL": server.endpoint}})
        real.environ["ANTHROPIC_CUSTOM_HEADERS"] = "X-Team: shop"
        done = workbench("run", "--", real.programs["claude-code"], "-p", "Hello")
    assert (sent(server, "anthropic-workspace-id"), sent(server, "x-team")) == ({"wrkspc_1"}, {"shop"}), done


def test_codex_sends_the_organization_and_the_project(real, box, workbench):
    with serving("openai") as server:
        server.fail(426)
        fields = ("--field=organization=org-shop", "--field=project=proj_web")
        workbench("accounts", "set", "openai", "--endpoint", server.endpoint, *fields, typed=KEY)
        box.write(CODEX, f'openai_base_url = "{server.endpoint}"\n')
        done = workbench("run", "--", real.programs["codex"], "exec", "Hello")
    assert (sent(server, "openai-organization"), sent(server, "openai-project")) == ({"org-shop"}, {"proj_web"}), done


def test_opencode_sends_the_workspace_from_where_run_says_to_put_it(real, box, workbench):
    with serving("anthropic") as server:
        workbench(
            "accounts", "set", "anthropic", "--endpoint", server.endpoint, "--field=workspace=wrkspc_1", typed=KEY
        )
        options = {"baseURL": f"{server.endpoint}/v1"}
        settings = {"provider": {"anthropic": {"options": options}}, "model": "anthropic/claude-haiku-4-5"}
        box.write(OPENCODE, settings)
        assert "options.headers" in workbench("run", "--", real.programs["opencode"], "--version").stderr
        options["headers"] = {"anthropic-workspace-id": "wrkspc_1"}
        box.write(OPENCODE, settings)
        done = workbench("run", "--", real.programs["opencode"], "run", "--pure", "Hello")
    assert sent(server, "anthropic-workspace-id") == {"wrkspc_1"}, done
    assert "options.headers" not in done.stderr
