"""The real programs and the workbench agree on what is in effect, before and after our edits."""

import pytest
from msgspec import UNSET

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE
from workbench.core.change import SetValue
from workbench.files.document import Document
from workbench.files.keys import lookup, nest, parse_key


def assert_agreement(real, agent, keys, folder="."):
    theirs, wb = real.settings(agent, folder), real.workbench(folder)
    ours = {key: setting.value if (setting := wb.get(agent, key)).file else None for key in keys}
    assert ours == {key: None if (value := lookup(theirs, parse_key(key))) is UNSET else value for key in keys}
    return ours


def edit_and_undo(real, agent, keys, edits, folder="."):
    before = assert_agreement(real, agent, keys, folder)
    wb = real.workbench(folder)
    wb.change(SetValue(agent, key, value, scope) for key, value, scope in edits).apply()
    assert assert_agreement(real, agent, keys, folder) != before
    wb.undo()
    assert assert_agreement(real, agent, keys, folder) == before


@pytest.mark.parametrize("folder", [".", "src"])
def test_claude_codes_layers(box, real, private_etc, folder):
    files = {
        "user": CLAUDE,
        "project": ".claude/settings.json",
        "local": ".claude/settings.local.json",
        "sub": "src/.claude/settings.json",
        "sublocal": "src/.claude/settings.local.json",
        "managed": "/etc/claude-code/managed-settings.json",
        "dropin": "/etc/claude-code/managed-settings.d/10.json",
    }
    for name, file in files.items():
        strong = (
            {"language": name} if file.startswith("/") else {"model": name, "fallbackModel": [name], "language": name}
        )
        box.write(
            file, strong | {"env": {"WHO": "1", name: 1}, "permissions": {"deny": [f"Bash({name})", "Bash(all)"]}}
        )
    edits = [("model", "edited", "local"), ("env.NEW", "2", "user"), ("permissions.deny", UNSET, "project")]
    edit_and_undo(real, "claude-code", ["model", "language", "fallbackModel", "env", "permissions.deny"], edits, folder)


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"model": "m"}',
        '{"model": "m",}',
        '{"model": "m"} // note',
        '{"model": "m", "cleanupPeriodDays": 0}',
        '{"model": "m", "effortLevel": "max", "claudeMd": "x"}',
        '{"model": "m", "permissions": {"defaultMode": "delegate"}}',
        '{"model": "m", "hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}',
        '{"model": "m", "hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}}',
        '{"permissions": {"deny": ["Bash(x", "bash", 3, "Bash(a(b))", "Foo(x)", "mcp__a(b)", "*", "Bash()"]}}',
        '{"permissions": {"allow": ["*", "mcp__a__*", "WebFetch(https://x)", "WebFetch(domain:x)", "Read(a:*)", ""]}}',
    ],
)
def test_claude_codes_strictness(box, real, text):
    box.write(CLAUDE, text)
    assert_agreement(real, "claude-code", ["model", "effortLevel", "claudeMd", "permissions.deny", "permissions.allow"])


def wrong_value(setting):
    return "wrong" if "number" in setting.type or "integer" in setting.type else 7.5


def test_claude_code_drops_a_file_for_exactly_the_keys_that_we_say(box, real):
    wb, disagreements = real.workbench(), []
    for setting in wb.source.settings("claude-code"):
        box.write(CLAUDE, {"marker": True} | nest(parse_key(setting.key), wrong_value(setting)))
        loads = wb.layers("claude-code").state[0] == "active"
        if loads != ("marker" in (real.settings("claude-code") or {})):
            disagreements.append((setting.key, loads))
    assert disagreements == []


@pytest.mark.parametrize("trusted", [".", "src", "..", None])
def test_codexs_layers(box, real, private_etc, trusted):
    files = {
        "system": "/etc/codex/config.toml",
        "user": CODEX,
        "project": ".codex/config.toml",
        "sub": "src/.codex/config.toml",
    }
    for name, file in files.items():
        text = f'model = "{name}"\nnotify = ["{name}"]\nproject_doc_fallback_filenames = ["{name}"] # kept\n'
        box.write(file, text + f'[shell_environment_policy.set]\n{name} = "1"\n')
    box.write("/etc/codex/managed_config.toml", 'review_model = "managed"\n')
    if trusted:
        real.workbench().set("codex", f'projects."{box.path(trusted).resolve()}".trust_level', "trusted").apply()
    keys = [
        "model",
        "notify",
        "review_model",
        "project_doc_fallback_filenames",
        "shell_environment_policy.set",
        "sandbox_mode",
    ]
    edits = [("model", "edited", "project"), ("sandbox_mode", "read-only", "user"), ("review_model", "mine", "user")]
    edit_and_undo(real, "codex", keys, edits, "src")


def test_a_worktree_shares_what_its_repository_has(box, real):
    box.git("commit", "--allow-empty", "-m", "Start")
    box.git("worktree", "add", "../tree")
    box.write(CODEX, f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    box.write("../tree/.codex/config.toml", 'model = "tree"\n')
    assert assert_agreement(real, "codex", ["model"], "../tree") == {"model": "tree"}
    box.write(".claude/settings.local.json", {"model": "main", "language": "main"})
    box.write("../tree/.claude/settings.local.json", {"model": "tree", "outputStyle": "tree"})
    assert_agreement(real, "claude-code", ["model", "language", "outputStyle"], "../tree")


def stops(wb):
    return "error" in wb.findings().severity.tolist()


@pytest.mark.parametrize(
    "text",
    [
        'profile = "x"',
        'approval_policy = "untrusted"',
        'approval_policy = "on-failure"',
        "[agents]\nmax_threads = 4\njob_max_runtime_seconds = 60",
        "[mcp_servers.a]\nargs = []",
        '[model_providers.ollama]\nname = "a"',
        '[model_providers.a]\nname = "a"\nwire_api = "chat"',
        '[features]\nnew = "x"',
        "[tools]\nweb_search = true",
        'default_permissions = "mine"',
        "\ufeffunknown = 1",
    ],
)
def test_codexs_strictness(box, real, text):
    box.write(CODEX, text)
    assert stops(real.workbench()) == (real.settings("codex") is None)


def test_codex_stops_for_exactly_the_keys_that_we_say(box, real):
    wb, disagreements = real.workbench(), []
    for setting in wb.source.settings("codex"):
        box.write(CODEX, Document("", "", "toml").with_value(parse_key(setting.key), wrong_value(setting)).text)
        if stops(wb) != (real.settings("codex") is None):
            disagreements.append(setting.key)
    assert disagreements == []


def test_opencodes_layers(box, real, private_etc):
    files = [
        *("~/.config/opencode/config.json", OPENCODE + "c", "~/custom.json", "~/work/opencode.json", "opencode.json"),
        *("opencode.jsonc", "src/opencode.json", ".opencode/opencode.json", "src/.opencode/opencode.json"),
        *("~/.opencode/opencode.json", "~/extra/opencode.json", "/etc/opencode/opencode.json"),
    ]
    for number, file in enumerate(files):
        # Every layer has a say in one list and one map, and the scalars show who wins at several depths.
        scalars = {
            key: f"p/{number}" for key, last in {"model": 6, "small_model": 8, "username": 11}.items() if number <= last
        }
        box.write(
            file,
            scalars
            | {"instructions": [f"i{number}"], "watcher": {"ignore": [f"w{number}"]}, "tools": {f"t{number}": True}},
        )
    box.write("~/.config/opencode/opencode.json", '{"mcp": {"a": {"type": "local", "command": ["true"]},}, /* kept */}')
    real.environ |= {"OPENCODE_CONFIG": str(box.path("~/custom.json")), "OPENCODE_CONFIG_DIR": str(box.path("~/extra"))}
    real.environ["OPENCODE_CONFIG_CONTENT"] = '{"instructions": ["inline"]}'
    keys = ["model", "small_model", "username", "instructions", "watcher.ignore", "tools", "mcp", "share"]
    edits = [("model", "p/edited", "project"), ("mcp.a.enabled", False, "project"), ("share", "disabled", "user")]
    edit_and_undo(real, "opencode", keys, edits, "src")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// only this\n",
        '{"snapshot": "x"}',
        '{"mcp": {"a": {"command": "x"}}}',
        '{"username": "{file:missing}"}',
        '{"new": 1}',
    ],
)
def test_opencodes_strictness(box, real, text):
    box.write("opencode.json", text)
    assert stops(real.workbench()) == (real.settings("opencode") is None)


@pytest.mark.parametrize("text", ["", "\ufeff{}", '{"ui": {},}', '{"ui": {"hideTips": 3}} // note'])
def test_geminis_strictness(box, real, text):
    box.write(GEMINI, text)
    assert stops(real.workbench()) == (real.run("gemini-cli", "mcp", "list").returncode != 0)
