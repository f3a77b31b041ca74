"""Each agent's own locations and merge rules."""

import plistlib

import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED, ZIDANE
from workbench import FileError, WorkbenchError

APP = "~/Library/Application Support/Agents"


@pytest.mark.parametrize(
    ("agent", "key", "platform", "environ", "expected"),
    [
        ("claude-code", "model", "windows", {}, ".claude/settings.json"),
        ("claude-code", "model", "linux", {"CLAUDE_CONFIG_DIR": "~/alt"}, "alt/settings.json"),
        ("codex", "model", "macos", {"CODEX_HOME": "~/alt"}, "alt/config.toml"),
        ("gemini-cli", "model.name", "linux", {"GEMINI_CLI_HOME": "~/alt"}, "alt/.gemini/settings.json"),
        ("opencode", "model", "macos", {"XDG_CONFIG_HOME": "~/alt"}, "alt/opencode/opencode.json"),
        (
            "zed",
            "agent.dock",
            "linux",
            {"XDG_CONFIG_HOME": "~/a", "FLATPAK_XDG_CONFIG_HOME": "~/b"},
            "b/zed/settings.json",
        ),
        ("zed", "agent.dock", "macos", {"XDG_CONFIG_HOME": "~/alt"}, ".config/zed/settings.json"),
        ("zed", "agent.dock", "windows", {}, "AppData/Roaming/Zed/settings.json"),
        ("zidane", "maxTurns", "linux", {}, ".local/state/zidane/state.json"),
        ("zidane", "projectDb", "linux", {}, ".config/zidane/config.json"),
        ("zidane", "maxTurns", "macos", {}, ".zidane/state.json"),
        ("zidane", "maxTurns", "macos", {"XDG_CACHE_HOME": "~/c"}, ".local/state/zidane/state.json"),
        ("zidane", "maxTurns", "linux", {"ZIDANE_STORAGE_DIR": "~/alt"}, "alt/.zidane/state.json"),
        ("agents-app", "daily", "macos", {}, ".agents/settings/limits.json"),
        ("agents-app", "daily", "macos", {"AGENTS_ROOT": "~/alt"}, "alt/settings/limits.json"),
        ("agents-app", "keepsAwake", "linux", {}, ".agents-server/root/wake.json"),
    ],
)
def test_where_a_users_setting_goes(box, agent, key, platform, environ, expected):
    assert box.unsealed(platform=platform, **environ).get(agent, key).slots["user"].file == str(box.home / expected)


@pytest.mark.parametrize(
    ("agent", "platform", "file"),
    [
        ("claude-code", "linux", "etc/claude-code/managed-settings.d/10.json"),
        ("claude-code", "macos", "Library/Application Support/ClaudeCode/managed-settings.json"),
        ("claude-code", "windows", "Program Files/ClaudeCode/managed-settings.json"),
        ("opencode", "windows", "ProgramData/opencode/opencode.jsonc"),
        ("codex", "linux", "etc/codex/managed_config.toml"),
    ],
)
def test_managed_settings_win_and_cannot_be_written(box, agent, platform, file):
    managed = box.write(box.root / "system" / file, 'model = "managed"' if agent == "codex" else {"model": "managed"})
    wb = box.unsealed(platform=platform)
    wb.set(agent, "model", "mine").apply()
    assert (wb.get(agent, "model").value, box.wb.get(agent, "model").value) == ("managed", "mine")
    with pytest.raises(FileError, match="managed for the whole computer"):
        wb.write_text(managed, "")


def test_claude_code_reads_only_the_local_file_of_the_root_from_a_subfolder(box):
    box.write(".claude/settings.json", {"model": "project"})
    box.write(".claude/settings.local.json", {"language": "local"})
    wb = box.at("src")
    assert [wb.get("claude-code", key).value for key in ("model", "language")] == [None, "local"]
    assert "repository root" in wb.get("claude-code", "model").ignored[0].reason


def test_claude_code_drops_only_the_value_for_some_mistakes(box):
    box.write(
        CLAUDE, {"model": "m", "effortLevel": "max", "claudeMd": "x", "permissions": {"deny": ["Bash(x", "Bash(y)"]}}
    )
    values = [box.wb.get("claude-code", key).value for key in ("model", "effortLevel", "claudeMd", "permissions.deny")]
    assert values == ["m", None, None, ["Bash(y)"]]
    assert box.wb.findings().severity.tolist() == ["warning"] * 3


def test_a_codex_project_cannot_choose_the_provider(box):
    box.write(CODEX, f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    with pytest.raises(FileError, match="cannot be set by a project"):
        box.wb.set("codex", "model_provider", "theirs", "project")


def test_codex_judges_a_server_only_once_merged(box):
    box.write(CODEX, f'[mcp_servers.a]\ncommand = "x"\n[projects."{box.project}"]\ntrust_level = "trusted"\n')
    box.wb.set("codex", "mcp_servers.a.enabled", False, "project").apply()
    assert box.wb.get("codex", "mcp_servers.a").value == {"command": "x", "enabled": False}
    with pytest.raises(FileError, match="needs either a command or a url"):
        box.wb.set("codex", "mcp_servers.b.enabled", False)


def test_gemini_merges_each_key_by_its_own_rule_in_a_trusted_folder(box):
    def layer(name):
        return {
            "mcpServers": {"a": {"command": name, "cwd" if name == "u" else "description": name}},
            "tools": {"exclude": [name, "both"], "allowed": [name]},
            "mcp": {"allowed": [name, "both"]},
        }

    box.write(GEMINI, layer("u"))
    box.write(".gemini/settings.json", layer("p"))
    box.write("~/.gemini/trustedFolders.json", {str(box.home / "work/other"): "TRUST_PARENT"})
    values = [
        box.wb.get("gemini-cli", key).value for key in ("mcpServers.a", "tools.exclude", "tools.allowed", "mcp.allowed")
    ]
    assert values == [{"command": "p", "description": "p"}, ["u", "both", "p"], ["p"], ["both"]]
    box.write("~/.gemini/trustedFolders.json", {str(box.home): "TRUST_FOLDER", str(box.project): "DO_NOT_TRUST"})
    assert box.wb.get("gemini-cli", "tools.allowed").value == ["u"]


@pytest.mark.parametrize(
    ("text", "severities"),
    [
        ("{} // fine", []),
        ('{"ui": {"hideTips": "$TIPS"}}', []),
        ('{"ui": {},}', ["error"]),
        ("\ufeff{}", ["error"]),
        ("", ["error"]),
        ('{"ui": {"hideTips": 1}}', ["warning"]),
    ],
)
def test_geminis_strictness(box, text, severities):
    box.write(GEMINI, text)
    assert box.wb.findings().severity.tolist() == severities


def test_opencode_edits_the_file_that_exists_and_its_outer_folder_wins(box):
    box.write(OPENCODE + "c", {"instructions": ["user"]})
    box.write(".opencode/opencode.json", {"model": "outer", "instructions": ["outer"]})
    box.write("src/.opencode/opencode.json", {"model": "inner"})
    wb = box.at("src")
    assert [wb.get("opencode", key).value for key in ("model", "instructions")] == ["outer", ["user", "outer"]]
    wb.set("opencode", "username", "me").apply()
    assert box.json(OPENCODE + "c")["username"] == "me"


def test_opencode_refuses_a_server_in_another_agents_shape(box):
    with pytest.raises(FileError, match="would not start"):
        box.wb.set("opencode", "mcp.a", {"command": "x", "args": []})


def test_zed_layers(box):
    user = {"disable_ai": True, "agent": {"dock": "right", "button": "no", "flexible": None}}
    box.write(ZED, user | {"linux": {"agent": {"dock": "bottom"}}, "preview": {"agent": {"enabled": False}}})
    box.write(".zed/settings.json", {"disable_ai": False, "agent": {"dock": "left"}, "context_server_timeout": 5})
    keys = ("disable_ai", "agent.dock", "agent.button", "agent.flexible", "agent.enabled", "context_server_timeout")
    assert [box.wb.get("zed", key).value for key in keys] == [True, "bottom", True, True, True, 5]
    assert box.wb.get("zed", "disable_ai").scope == "user"
    box.wb.set("zed", "agent.dock", "left").apply()
    assert box.json(ZED)["linux"] == {"agent": {"dock": "left"}}


def test_zidane_never_gains_a_dot_folder_or_an_invented_key(box):
    box.write(ZIDANE, {"settings": {"mcpSharing": "x"}})
    box.wb.set("zidane", "maxTurns", 25).apply()
    assert not box.path("~/.zidane").exists()
    assert box.wb.get("zidane", "mcpSharing").value == "x"
    with pytest.raises(WorkbenchError, match="not a known Zidane setting"):
        box.wb.set("zidane", "toolApprovals", "never")


def test_zidanes_project_state_replaces_the_users(box):
    box.write(ZIDANE, {"settings": {"maxTurns": 25, "sandbox": True}})
    box.write(".zidane/state.json", {"settings": {"maxTurns": 50}})
    box.wb.set("zidane", "projectDb", True).apply()
    assert [box.wb.get("zidane", key).value for key in ("maxTurns", "sandbox")] == [50, False]


def test_the_agents_app_in_its_earliest_layout(box):
    box.write(f"{APP}/retention.json", {"settings": {"keepFor": "days14"}, "clock": {}})
    wb = box.unsealed(platform="macos")
    wb.set("agents-app", "dailyTokens", 0).apply()
    assert (wb.get("agents-app", "keepFor").value, box.json(f"{APP}/limits.json")) == ("days14", {"dailyTokens": 0})


def test_the_agents_apps_signed_limits_are_shown_and_never_written(box):
    policy = {"policy": {"rules": {"budgets": {"dailyTokens": 7}, "workflows": {"mostOn": 4}}}, "signature": {}}
    box.write("~/.agents/settings/policy-yours.json", policy)
    assert [box.wb.get("agents-app", key).value for key in ("dailyTokens", "total")] == [7, 4]
    with pytest.raises(FileError, match="signed"):
        box.wb.set("agents-app", "dailyTokens", 9)


@pytest.mark.parametrize(
    ("limits", "running"), [({"running": 99}, 5), ({"running": 0}, 1), ({"running": 2, "queued": "x"}, 3)]
)
def test_helper_limits_are_clamped_or_void(box, limits, running):
    box.write(".agents/folder.json", {"helperLimits": limits})
    assert box.wb.get("agents-app", "helperLimits.running").value == running


def test_programs_and_versions_are_found_without_running_them(box):
    for link, target in {
        "claude": "~/.local/share/claude/versions/2.1.9",
        "codex": "~/lib/@openai/codex/bin/codex.js",
    }.items():
        box.write(target, "#!/bin/sh\ntouch ran\n").chmod(0o755)
        box.path("~/.local/bin").mkdir(exist_ok=True)
        box.path(f"~/.local/bin/{link}").symlink_to(box.path(target))
    box.write("~/lib/@openai/codex/package.json", {"name": "@openai/codex", "version": "0.9.0"})
    box.write("~/Applications/Zed.app/Contents/Info.plist", plistlib.dumps({"CFBundleShortVersionString": "1.2.3"}))
    agents = box.unsealed(platform="macos").agents().set_index("id")
    assert agents.version.dropna().to_dict() == {"claude-code": "2.1.9", "codex": "0.9.0", "zed": "1.2.3"}
    assert agents.install["gemini-cli"] == "npm install -g @google/gemini-cli"
    assert not [*box.root.rglob("ran")]
