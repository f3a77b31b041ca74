import json

from tests.context.test_plugins import make
from tests.sandbox import OPENCODE


def listed_by_us(real, agent):
    frame = real.workbench().plugins(agent)
    return {row.name: row.state == "on" for row in frame.itertuples() if row.state != "broken"}


def test_claude_code_lists_what_we_install_switch_and_configure(box, real):
    options = {key: {"type": "string", "title": key, "description": key} for key in ("tone", "api_token", "left")}
    options["api_token"]["sensitive"] = True
    box.write("~/.claude.json", {"projects": {str(box.project): {"hasTrustDialogAccepted": True}}})
    wb = real.workbench()
    wb.install_plugins("claude-code", make(box, "claude-code", userConfig=options)).apply()
    wb.configure_plugin("claude-code", "kit", {"tone": "dry", "api_token": "dummy"}).apply()
    wb.create_plugin("claude-code", "quiet").apply()
    wb.create_plugin("claude-code", "ours", scope="project").apply()
    wb.switch_plugin("claude-code", "quiet", on=False, scope="project").apply()
    rows = json.loads(real.run("claude-code", "plugin", "list", "--json").stdout)
    listed = {row["id"]: row["enabled"] for row in rows if not row["id"].endswith("@builtin")}
    assert listed == {"kit@skills-dir": True, "quiet@skills-dir": False, "ours@skills-dir": True}
    assert listed == listed_by_us(real, "claude-code")
    said = real.run("claude-code", "plugin", "configure", "kit@skills-dir", "--json")
    assert json.loads(said.stdout)["unconfigured"] == ["left"]


def test_gemini_cli_lists_what_we_install_switch_and_configure(box, real):
    wb, settings = real.workbench(), [{"name": "Tone", "description": "How", "envVar": "TONE"}]
    wb.install_plugins("gemini-cli", make(box, "gemini-cli", settings=settings)).apply()
    wb.configure_plugin("gemini-cli", "kit", {"TONE": 'dry "and" #plain'}).apply()
    for name, scope in (("everywhere", "user"), ("here", "project")):
        wb.create_plugin("gemini-cli", name).apply()
        wb.switch_plugin("gemini-cli", name, on=False, scope=scope).apply()
    box.write("~/.gemini/extensions/broken/gemini-extension.json", {"name": "broken"})
    done = real.run("gemini-cli", "extensions", "list", "--output-format", "json")
    printed = done.stdout + done.stderr
    rows = {row["name"]: row for row in json.JSONDecoder().raw_decode(printed[printed.index("[\n") :])[0]}
    listed = {name: row["isActive"] for name, row in rows.items()}
    assert listed == listed_by_us(real, "gemini-cli") == {"kit": True, "everywhere": False, "here": False}
    assert rows["kit"]["resolvedSettings"][0]["value"] == 'dry "and" #plain'


def test_opencode_runs_only_what_is_on(box, real):
    def script(name):
        mark = f"writeFileSync({json.dumps(str(box.root / name))}, '')"
        return f"import {{ writeFileSync }} from 'node:fs';\nexport const plugin = async () => ({mark}, {{}});\n"

    wb = real.workbench()
    box.write(OPENCODE, {})
    for name in ("kit", "parked"):
        source = make(box, "opencode", f"~/src/{name}", name=name, type="module")
        box.write(f"{source}/index.js", script(f"ran-{name}"))
        wb.install_plugins("opencode", source).apply()
    box.write(".opencode/plugins/bell.js", script("ran-bell"))
    for name in ("parked", "bell"):
        wb.switch_plugin("opencode", name, on=False).apply()
    real.run("opencode", "debug", "config")
    assert [file.name for file in box.root.glob("ran-*")] == ["ran-kit"]
