import pytest

from tests.accounts.providers import KEY, LoopbackProvider


@pytest.mark.parametrize(("provider", "key"), [("compatible", KEY), ("ollama", None)])
@pytest.mark.parametrize("agent", ["codex", "opencode"])
def test_the_real_agent_sends_to_a_connection_that_was_written_into_it(box, real, agent, provider, key):
    workbench = real.workbench()
    with LoopbackProvider(provider, models=["org/alpha.1"], key=key) as server:
        connection = server.save(workbench, "lab")
        workbench.discover_models(connection)
        workbench.connect_models(connection, agent).apply()
        # A refusal that is not retried ends the run at its first request.
        server.fail(400)
        real.environ["LAB_API_KEY"], name = KEY, "lab" if key else "ollama"
        if agent == "codex":
            workbench.set("codex", "model_provider", "lab" if key else "ollama-local").apply()
            done = real.run("codex", "exec", "--model", "org/alpha.1", "Go.")
        else:
            done = real.run("opencode", "run", "--pure", "--title", "t", "--model", f"{name}/org/alpha.1", "Go.")
    sent = [each for each in server.seen if each.method == "POST"]
    assert sent, done.stderr
    assert sent[0].path == {"codex": "/v1/responses", "opencode": "/v1/chat/completions"}[agent]
    assert sent[0].body["model"] == "org/alpha.1"
    assert sent[0].headers.get("authorization") == (key and f"Bearer {key}")
