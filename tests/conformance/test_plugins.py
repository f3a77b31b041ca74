import json
import random

import pytest

from tests.conformance.mock_server import Mock
from tests.conformance.prompting import connect, offered
from tests.plugins.kits import make
from tests.plugins.marketplaces import ENTRIES, NAMES, listed, marketplace, with_commands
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


def install(box, real, installer, source, names):
    if installer == "ours":
        real.workbench().install_plugins("claude-code", source, names).apply()
    else:
        real.run("claude-code", "plugin", "marketplace", "add", str(box.path(source)))
        for name in names:
            real.run("claude-code", "plugin", "install", f"{name}@market")


@pytest.mark.parametrize("installer", ["ours", "its own"])
def test_claude_code_takes_the_same_skills_from_a_marketplace_either_way(box, real, installer):
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        install(box, real, installer, marketplace(box), [entry["name"] for entry in ENTRIES])
        assert offered(real, mock, "claude-code") == listed(real.workbench()) == NAMES


@pytest.mark.parametrize("installer", ["ours", "its own"])
def test_and_the_same_commands_either_way(box, real, installer):
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        install(box, real, installer, with_commands(box), ["bare"])
        assert offered(real, mock, "claude-code") == ["bare:zq-bare", "bare:zq-more", "bare:zq-usual"]


@pytest.mark.parametrize("scope", ["user", "project"])
def test_opencode_is_not_told_of_claude_codes_plugins(box, real, scope):
    box.write("~/.claude/skills/zq-own/SKILL.md", "---\nname: zq-own\ndescription: Mine.\n---\n")
    with Mock() as mock:
        connect(box, real, mock, random.Random(0))
        real.workbench().install_plugins("claude-code", marketplace(box), ["docs"], scope=scope).apply()
        assert offered(real, mock, "opencode") == ["zq-own"]


def test_we_remove_what_claude_code_would(box, real):
    options = {key: {"type": "string", "title": key, "description": key} for key in ("tone", "phrase")}
    options["phrase"]["sensitive"] = True
    source = marketplace(box, [{"name": "bare", "source": "./plugins/bare", "userConfig": options}])
    real.run("claude-code", "plugin", "marketplace", "add", str(box.path(source)))
    real.run("claude-code", "plugin", "install", "bare@market", "--config", "tone=dry", "--config", "phrase=dummy")

    def mentions():
        files = ("settings.json", ".credentials.json", "plugins/installed_plugins.json")
        return [box.read(f"~/.claude/{file}").count('"bare@market"') for file in files]

    assert mentions() == [2, 1, 1]
    real.workbench().remove_plugin("claude-code", "bare").apply()
    assert mentions() == [0, 0, 0]
    assert "bare@market" not in real.run("claude-code", "plugin", "list", "--json").stdout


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
