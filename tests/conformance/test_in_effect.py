"""What we call in effect is what the real programs do, not merely what they have parsed."""

import json
from fnmatch import fnmatchcase

import pytest

from tests.conformance.mock_server import Mock
from tests.drift.profiles import (
    ASK,
    NO_SANDBOX,
    NO_SEARCH,
    OPENCODE_NOT_ASKING,
    OPENCODE_SEARCHING,
    PROFILE,
    SANDBOX,
    SPACES,
    using,
)
from tests.sandbox import CLAUDE, CODEX, OPENCODE
from tests.settings.effort import HIGH, LOW, OPUS
from workbench.agents.claude_code.model_names import LATEST

WORKSPACE = 'sandbox_mode = "workspace-write"\n'


def opencode_verdicts(real, tool, agents=("build",)):
    """For each agent, what the last of its own rules that matches says of an arbitrary call."""
    verdicts = set()
    for agent in agents:
        rules = json.loads(real.run("opencode", "debug", "agent", agent, "--pure").stdout)["permission"]
        matching = [rule for rule in rules if fnmatchcase(tool, rule["permission"]) and rule["pattern"] == "*"]
        verdicts.add(matching[-1]["action"])
    return verdicts


def claude_request(real):
    with Mock() as mock:
        real.environ["ANTHROPIC_BASE_URL"] = mock.url
        real.run("claude-code", "-p", "Go.")
        return mock.requests[-1]["body"]


def compacts(real, tokens):
    usage = {"input_tokens": tokens, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
    call = {"tools": [("Bash", {"command": "pwd"})]}
    with Mock() as mock:
        mock.script = [call, call, call | {"usage": usage | {"cache_creation": {}}}]
        real.environ["ANTHROPIC_BASE_URL"] = mock.url
        done = real.run("claude-code", "-p", "Go.", "--output-format", "stream-json", "--verbose")
    return "compact_boundary" in done.stdout


@pytest.mark.parametrize(
    ("profile", "tool", "verdict", "settings"),
    [
        *((NO_SEARCH, "websearch", "deny", settings) for settings in OPENCODE_SEARCHING),
        *((ASK, "bash", "ask", settings) for settings in OPENCODE_NOT_ASKING),
    ],
)
def test_opencode_follows_a_row_only_once_it_is_applied(box, real, profile, tool, verdict, settings):
    box.write(PROFILE, profile)
    box.write(OPENCODE, settings)
    agents = [*settings.get("agent", ["build"])]
    assert opencode_verdicts(real, tool, agents) != {verdict}
    real.workbench().apply_profile("opencode").apply()
    assert opencode_verdicts(real, tool, agents) == {verdict}


@pytest.mark.parametrize("folder", ["~/.config/opencode/agents", ".opencode/agent"])
@pytest.mark.parametrize("file", ["opencode.json", ".opencode/opencode.json"])
def test_an_opencode_agent_in_markdown_beats_the_same_files_as_for_us(box, real, folder, file):
    box.write(PROFILE, NO_SEARCH)
    denial = {"permission": {"websearch": "deny"}}
    box.write(file, denial | {"agent": {"build": denial}})
    box.write(f"{folder}/build.md", "---\npermission:\n  websearch: allow\n---\nBuild.")
    assert real.workbench().drift(agents="opencode").empty == (opencode_verdicts(real, "websearch") == {"deny"})


@pytest.mark.parametrize(
    ("user", "project"),
    [
        (LOW, {}),
        *((LOW | {"model": model}, {}) for model in (*LATEST, "best", "opusplan", "claude-opus-4-1")),
        *((LOW | {"model": f"claude-{name}"}, {}) for name in ("opus-5", "opus-5-5", "sonnet-5", "sonnet-5-5")),
        *((LOW | {"model": f"claude-{name}"}, {}) for name in ("fable-5-1", "mythos-5-1", "mythos-5-2")),
        (LOW | {"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6"}}, {}),
        ({}, LOW),
        ({"modelSettings": {"opus": LOW}}, {}),
        ({"modelSettings": {"opus": LOW, OPUS: HIGH}}, {}),
        ({"modelSettings": {OPUS: LOW}}, HIGH),
        ({"modelSettings": {OPUS: HIGH}}, LOW),
        ({}, LOW | {"modelSettings": {OPUS: HIGH}}),
        ({"env": {"CLAUDE_CODE_EFFORT_LEVEL": "high"}}, LOW),
        ({"maxEffortLevel": "low"}, HIGH | {"maxEffortLevel": "max"}),
    ],
)
def test_claude_code_sends_the_effort_that_we_call_in_effect(box, real, user, project):
    box.write(PROFILE, '[agent]\neffort = "low"\n')
    box.write(CLAUDE, user)
    box.write(".claude/settings.json", project)
    is_low = claude_request(real)["output_config"]["effort"] == "low"
    assert real.workbench().drift(agents="claude-code").empty == is_low
    if not is_low and "env" not in user:
        real.workbench().fix_drift(agents="claude-code").apply()
        assert claude_request(real)["output_config"]["effort"] == "low"


def test_claude_code_compacts_at_the_profiles_threshold_and_ignores_a_small_window(box, real):
    box.write(CLAUDE, {"autoCompactWindow": 60000})
    assert real.workbench().get("claude-code", "autoCompactWindow").value is None
    assert not compacts(real, 82000)
    box.write(PROFILE, "[features]\ncompaction_threshold = 80000\n")
    real.workbench().apply_profile("claude-code").apply()
    assert (compacts(real, 78000), compacts(real, 82000)) == (False, True)


def test_what_drift_says_of_an_untrusted_checkout_comes_true_once_codex_trusts_it(box, real):
    box.write(PROFILE, ASK)
    box.write(".codex/config.toml", 'approval_policy = "never"\n')
    assert real.settings("codex")["approval_policy"] is None
    assert real.workbench().drift(agents="codex").actual.tolist() == ["full"]
    box.write(CODEX, f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    assert real.settings("codex")["approval_policy"] == "never"


@pytest.mark.parametrize(
    ("user", "project"), [(WORKSPACE + NO_SANDBOX, ""), (WORKSPACE, NO_SANDBOX), (NO_SANDBOX, WORKSPACE)]
)
def test_codex_is_in_a_sandbox_when_we_say_so(box, real, user, project):
    def is_sandboxed():
        return "sandbox: workspace-write" in real.run("codex", "exec", "Go.").stderr

    box.write(PROFILE, SANDBOX)
    box.write(".codex/config.toml", project)
    with Mock() as mock:
        provider = f'model_provider = "mock"\n[model_providers.mock]\nname = "Mock"\nbase_url = "{mock.url}"\n'
        box.write(CODEX, f'{user}{provider}[projects."{box.project}"]\ntrust_level = "trusted"\n')
        assert real.workbench().drift(agents="codex").empty == is_sandboxed()
        real.workbench().fix_drift(agents="codex").apply()
        assert is_sandboxed()


def test_claude_code_is_as_before_once_a_space_is_left(box, real):
    def model_and_effort():
        request = claude_request(real)
        return request["model"], request["output_config"]["effort"]

    before = model_and_effort()
    box.write(PROFILE, SPACES)
    real.workbench().apply_profile("claude-code").apply()
    assert model_and_effort() == ("claude-opus-4-6", "high") != before
    real.workbench().change([using("default")]).apply()
    real.workbench().apply_profile("claude-code").apply()
    assert model_and_effort() == before
