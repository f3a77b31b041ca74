"""A row counts as in effect only if nothing else in the agent's files beats it."""

import pytest

from tests.drift.profiles import ASK, NO_SANDBOX, NO_SEARCH, OPENCODE_NOT_ASKING, OPENCODE_SEARCHING, PROFILE, SANDBOX
from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED

SONNET = '[agent]\ndefault_model = "anthropic/claude-sonnet-4-5"\n'
BUILD_FILE = "~/.config/opencode/agents/build.md"


def zed_tools(default="confirm", **tools):
    return {"agent": {"tool_permissions": {"default": default, "tools": tools}}}


@pytest.mark.parametrize(
    ("profile", "file", "settings"),
    [
        *((NO_SEARCH, OPENCODE, settings) for settings in OPENCODE_SEARCHING),
        *((ASK, OPENCODE, settings) for settings in OPENCODE_NOT_ASKING),
        ("[agent]\nweb_search = true\n", OPENCODE, {"tools": {"websearch": False}}),
        (SONNET, OPENCODE, {"model": "anthropic/claude-sonnet-4-5", "agent": {"build": {"model": "openai/gpt-5.5"}}}),
        (NO_SEARCH, ZED, zed_tools(search_web={"default": "deny", "always_allow": [{"pattern": "docs"}]})),
        (NO_SEARCH, ZED, zed_tools(search_web={"default": "deny", "always_confirm": [{"pattern": "."}]})),
        (SANDBOX, CODEX, 'sandbox_mode = "workspace-write"\n' + NO_SANDBOX),
        ("[agent]\nweb_search = true\n", ZED, zed_tools("deny")),
    ],
)
def test_what_beats_a_row_is_drift_until_apply_ends_it(box, profile, file, settings):
    box.write(PROFILE, profile)
    box.write(file, settings)
    before = box.read(file)
    assert box.wb.drift().state.tolist() == ["drift"]
    box.wb.apply_profile().apply()
    assert box.wb.drift(everything=True).state.tolist() == ["same"]
    assert not box.wb.apply_profile()
    box.wb.undo()
    assert box.read(file) == before


def test_opencodes_rule_goes_behind_the_one_that_would_beat_it(box):
    box.write(PROFILE, NO_SEARCH + 'approvals = "ask"\n')
    box.write(
        OPENCODE, '{"permission": {\n  "websearch": "ask",\n  // Mine\n  "*": "allow",\n  "bash": {"rm *": "deny"}\n}}'
    )
    box.wb.apply_profile().apply()
    rules = box.wb.get("opencode", "permission").value
    assert [*rules] == ["*", "bash", "edit", "webfetch", "websearch"]
    assert [*rules["bash"].items()] == [("*", "ask"), ("rm *", "deny")]
    assert "// Mine" in box.read(OPENCODE)


def test_moving_an_allow_to_where_it_wins_is_a_risk(box):
    box.write(PROFILE, "[agent]\nweb_search = true\n")
    box.write(OPENCODE, {"permission": {"websearch": "allow", "*": "deny"}})
    assert "loosens" in box.wb.apply_profile().plan.risks[0]


def test_codexs_other_key_for_leaving_the_sandbox_is_a_risk(box):
    assert "loosens" in box.wb.set("codex", "default_permissions", ":danger-full-access").plan.risks[0]


def test_full_access_does_not_lift_the_plan_agents_ban_on_edits(box):
    box.write(PROFILE, '[agent]\napprovals = "full"\n')
    box.write(OPENCODE, {"permission": {"bash": "ask"}})
    box.wb.apply_profile().apply()
    assert box.json(OPENCODE) == {"permission": {"bash": "allow"}}


@pytest.mark.parametrize(
    ("profile", "file", "settings", "cause"),
    [
        (ASK, ZED, zed_tools(terminal={"always_allow": [{"pattern": ".*"}]}), "terminal.always_allow"),
        (ASK, ZED, zed_tools(terminal={"default": "allow"}), "terminal.default"),
        (ASK, CLAUDE, {"permissions": {"allow": ["Bash(*)"]}}, "permissions.allow"),
        (ASK, GEMINI, {"tools": {"allowed": ["run_shell_command"]}}, "tools.allowed"),
        (NO_SEARCH, BUILD_FILE, "---\npermission:\n  websearch: allow\n---\nBuild.", "build.permission.websearch"),
        (SONNET, CLAUDE, {"model": "claude-sonnet-4-5", "env": {"ANTHROPIC_MODEL": "opus"}}, "ANTHROPIC_MODEL"),
        ("[agent]\nauto_compact = true\n", CLAUDE, {"env": {"DISABLE_AUTO_COMPACT": "1"}}, "DISABLE_AUTO_COMPACT"),
        ('[agent]\neffort = "high"\n', CLAUDE, {"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}, "EFFORT_LEVEL"),
        ('[agent]\nsandbox_network = "deny"\n', CODEX, 'sandbox_mode = "danger-full-access"\n', "sandbox_mode"),
        ("[agent]\nweb_search = true\n", CODEX, "model = 3\n", "will not start"),
        ('[features.tool_permissions.terminal]\nalways_denny = ["rm"]\n', ZED, {}, "always_denny"),
    ],
)
def test_what_apply_leaves_alone_stays_drift_and_is_named(box, profile, file, settings, cause):
    box.write(PROFILE, profile)
    box.write(file, settings)
    change = box.wb.apply_profile()
    assert any(cause in note for note in change.notes)
    change.apply()
    (found,) = box.wb.drift().itertuples()
    assert (found.state, cause in found.note) == ("drift", True)


@pytest.mark.parametrize(
    ("profile", "file", "settings"),
    [
        (ASK, ZED, zed_tools(terminal={"always_allow": [{"pattern": "^pytest"}]}, grep={"default": "allow"})),
        (ASK + '[features.tool_permissions.fetch]\ndefault = "allow"\n', ZED, zed_tools(fetch={"default": "allow"})),
        (ASK, CLAUDE, {"permissions": {"allow": ["Bash(npm test)"]}}),
        (NO_SEARCH, OPENCODE, {"tools": {"websearch": False}, "agent": {"x": {"disable": True, "permission": "ask"}}}),
        ("[agent]\nweb_search = true\n", OPENCODE, {"agent": {"plan": {"permission": {"websearch": "deny"}}}}),
        ('[agent]\ndefault_model = "anthropic/sonnet"\n', CLAUDE, {"model": "sonnet"}),
    ],
)
def test_narrow_or_intended_exceptions_are_no_drift(box, profile, file, settings):
    box.write(PROFILE, profile)
    box.write(file, settings)
    assert set(box.wb.drift(everything=True).state) == {"same"}


def test_fix_reaches_an_agent_that_a_repository_overrides(box):
    box.write(PROFILE, NO_SEARCH)
    box.write(OPENCODE, {"permission": {"websearch": "deny"}})
    box.write("opencode.json", {"agent": {"build": {"permission": {"websearch": "allow"}}}})
    assert box.wb.drift().file.tolist() == [str(box.path("opencode.json"))]
    box.wb.fix_drift().apply()
    assert box.wb.drift().empty


def test_claude_codes_effort_is_written_where_the_model_reads_it(box):
    box.write(PROFILE, '[agent]\neffort = "high"\n')
    box.write(CLAUDE, {"effortLevel": "high"})
    assert "does not reach claude-opus-5-6" in box.wb.drift().note[0]
    box.wb.apply_profile().apply()
    assert box.json(CLAUDE)["modelSettings"]["claude-opus-5-6"] == {"effortLevel": "high"}
    box.write(".claude/settings.json", {"model": "sonnet"})
    assert box.wb.drift().empty


@pytest.mark.parametrize(("tokens", "state", "window"), [(167000, "same", 200000), (60000, "inexpressible", None)])
def test_claude_code_takes_a_threshold_in_tokens_only_if_its_window_can_be_that_small(box, tokens, state, window):
    box.write(PROFILE, f"[features]\ncompaction_threshold = {tokens}\n")
    box.write(CLAUDE, {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}})
    box.wb.apply_profile().apply()
    assert box.wb.drift(everything=True).state.tolist() == [state]
    assert box.json(CLAUDE).get("autoCompactWindow") == window
