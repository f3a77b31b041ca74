"""One profile, applied, is what the real programs report."""

from tests.sandbox import GEMINI

PROFILE = """
[general]
check_for_updates = false
notifications = false
[agent]
default_model = "anthropic/claude-sonnet-4-5"
text_model = "anthropic/claude-haiku-4-5"
effort = "high"
approvals = "model"
sandbox = true
sandbox_network = "deny"
auto_compact_threshold = 70
max_turns = 50
max_subagents = 2
web_search = false
[features]
subagent_model = "openai/gpt-5.5"
[machine]
keep_logs_days = 90
"""


def test_the_real_programs_report_the_profile(box, real):
    box.write("~/.local/share/agent-workbench/profile.toml", PROFILE)
    real.workbench().apply_profile(["claude-code", "codex", "opencode", "gemini-cli"]).apply()

    claude = real.settings("claude-code")
    assert (claude["model"], claude["effortLevel"], claude["cleanupPeriodDays"]) == ("claude-sonnet-4-5", "high", 90)
    assert claude["permissions"] == {"defaultMode": "auto", "deny": ["WebSearch"]}
    assert claude["sandbox"] == {"enabled": True, "network": {"strictAllowlist": True}}
    assert (claude["env"]["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"], claude["env"]["CLAUDE_CODE_MAX_TURNS"]) == ("70", "50")

    codex = real.settings("codex")
    assert (codex["model"], codex["model_reasoning_effort"], codex["web_search"]) == (None, "high", "disabled")
    assert (codex["approval_policy"], codex["approvals_reviewer"]) == ("on-request", "auto_review")
    assert codex["sandbox_mode"] == "workspace-write"
    assert (codex["check_for_update_on_startup"], codex["tui"]["notifications"]) == (False, False)
    agents = codex["agents"]
    assert (agents["default_subagent_model"], agents["max_concurrent_threads_per_session"]) == ("gpt-5.5", 2)

    opencode = real.settings("opencode")
    assert (opencode["model"], opencode["small_model"]) == ("anthropic/claude-sonnet-4-5", "anthropic/claude-haiku-4-5")
    assert (opencode["autoupdate"], opencode["permission"]) == (False, {"websearch": "deny"})
    assert (opencode["agent"]["build"]["steps"], opencode["agent"]["general"]["model"]) == (50, "openai/gpt-5.5")

    assert box.json(GEMINI)["model"] == {"compressionThreshold": 0.7, "maxSessionTurns": 50}
    started = real.run("gemini-cli", "mcp", "list")
    assert started.returncode == 0
    assert "invalid" not in (started.stdout + started.stderr).lower()
