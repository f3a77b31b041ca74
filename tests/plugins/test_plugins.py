import json

import pytest

from tests.plugins.kits import MANIFESTS, PLACES, make, rows, states
from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZIDANE
from workbench import WorkbenchError
from workbench.agents import find_agent
from workbench.agents.facets.plugins import active_plugins
from workbench.cli import main
from workbench.plugins.service import PluginsService


def active(box, agent):
    source = box.wb.source
    return active_plugins(find_agent(agent), source.home, source.stack(agent).merged)


@pytest.mark.parametrize("agent", MANIFESTS)
def test_install_update_and_remove_are_confirmed_and_undoable(box, agent):
    change = box.wb.install_plugins(agent, make(box, agent))
    assert "with your rights" in change.plan.risks[0]
    assert not rows(box, agent)
    change.apply()
    assert states(box, agent) == {"kit": "on"}
    assert not box.wb.update_plugin(agent, "kit")
    with pytest.raises(WorkbenchError, match="installed already"):
        box.wb.install_plugins(agent, "~/src/kit")
    make(box, agent, version="2.0.0")
    update = box.wb.update_plugin(agent, "kit")
    assert not any("edits of yours" in risk for risk in update.plan.risks)
    update.apply()
    box.wb.remove_plugin(agent, "kit").apply()
    assert not rows(box, agent)
    for version in ("2.0.0", "1.0.0"):
        box.wb.undo()
        assert (rows(box, agent)["kit"].version, rows(box, agent)["kit"].origin) == (
            version,
            str(box.path("~/src/kit")),
        )
    box.wb.undo()
    assert not box.path(PLACES[agent]).exists()


@pytest.mark.parametrize("agent", MANIFESTS)
@pytest.mark.parametrize("content", [b"", b"{", b"[]", b'{"name": 5}', b"\xff\xfe{", b'{"name": "kit",}', b"[" * 9999])
def test_a_broken_one_stays_listed_and_brings_nothing(box, agent, content):
    box.write(OPENCODE, {"plugin": ["./plugin-packages/kit"]})
    box.write(f"{PLACES[agent]}/{MANIFESTS[agent]}", content)
    assert rows(box, agent)["kit"].reason
    assert states(box, agent) == {"kit": "broken"}
    assert active(box, agent) == []


@pytest.mark.parametrize("agent", ["claude-code", "gemini-cli", "opencode", "zidane"])
def test_a_created_one_loads_and_can_be_switched(box, agent):
    for name in ("one", "two"):
        box.wb.create_plugin(agent, name).apply()
    box.wb.switch_plugin(agent, "one", on=False).apply()
    assert states(box, agent) == {"one": "off", "two": "on"}
    assert [each.name for each in active(box, agent)] == ["two"]
    change = box.wb.switch_plugin(agent, "one", on=True)
    assert change.plan.risks
    change.apply()
    assert states(box, agent) == {"one": "on", "two": "on"}
    assert not box.path("~/.zidane").exists()


@pytest.mark.parametrize("name", ["../out", "a/b", "", "has space", "under_score"])
def test_a_name_that_would_not_load_is_refused(box, name):
    with pytest.raises(WorkbenchError):
        box.wb.create_plugin("gemini-cli", name)


@pytest.mark.parametrize("agent", ["claude-code", "gemini-cli"])
def test_a_project_switches_only_for_itself(box, agent):
    box.wb.create_plugin(agent, "kit").apply()
    box.wb.switch_plugin(agent, "kit", on=False, scope="project").apply()
    assert states(box, agent) == {"kit": "off"}
    assert box.at("~/work/other").plugins(agent).state.tolist() == ["on"]


def test_the_old_copy_stays_until_the_new_origin_works(box):
    box.wb.install_plugins("gemini-cli", make(box, "gemini-cli", settings=[{"envVar": "TONE"}])).apply()
    box.wb.configure_plugin("gemini-cli", "kit", {"TONE": "dry # plain"}).apply()
    with pytest.raises(WorkbenchError, match="holds other"):
        box.wb.update_plugin("gemini-cli", "kit", source=make(box, "gemini-cli", "~/other", name="other"))
    with pytest.raises(WorkbenchError, match="would not load"):
        box.wb.update_plugin("gemini-cli", "kit", source=make(box, "gemini-cli", "~/bad/kit", version=""))
    box.write("~/.gemini/extensions/kit/GEMINI.md", "Mine.")
    fork = make(box, "gemini-cli", "~/fork", version="3", settings=[{"envVar": "TONE"}])
    box.write("~/fork/.gemini-extension-install.json", {"type": "link", "source": str(box.path("~/other"))})
    change = box.wb.update_plugin("gemini-cli", "kit", source=fork)
    assert any("edits of yours" in risk for risk in change.plan.risks)
    change.apply()
    assert (rows(box, "gemini-cli")["kit"].version, rows(box, "gemini-cli")["kit"].origin) == ("3", str(box.path(fork)))
    assert box.wb.plugin_options("gemini-cli", "kit") == {"TONE": "dry # plain"}


def test_from_git_one_failure_does_not_stop_the_rest_and_the_reviewed_commit_is_installed(box):
    make(box, "claude-code", "plugins/a", name="a", mcpServers={"db": {"command": "${CLAUDE_PLUGIN_ROOT}/db"}})
    box.write("plugins/b/.claude-plugin/plugin.json", "{")
    box.git("add", ".")
    box.git("commit", "-m", "One")
    url = box.project.as_uri()
    assert box.wb.plugins_in("claude-code", url).name.tolist() == ["a", "b"]
    change = box.wb.install_plugins("claude-code", url, ["b", "a"])
    assert "It runs: ./db." in change.plan.risks[0]
    make(box, "claude-code", "plugins/a", name="a", version="2")
    box.git("commit", "-am", "Two")
    assert "b would not load" in change.apply().notes[0]
    assert active(box, "claude-code")[0].servers == {"db": {"command": str(box.path("~/.claude/skills/a/db"))}}
    box.wb.update_plugin("claude-code", "a").apply()
    assert rows(box, "claude-code")["a"].version == "2"
    box.write(GEMINI, {"security": {"blockGitExtensions": True}})
    make(box, "gemini-cli", "g")
    box.git("add", ".")
    box.git("commit", "-m", "Three")
    with pytest.raises(WorkbenchError, match="blockGitExtensions"):
        box.wb.install_plugins("gemini-cli", url)


def test_options_are_checked_and_secrets_show_nowhere(box):
    declared = {"size": {"type": "number", "max": 9, "required": True}, "api_token": {"sensitive": True}}
    make(box, "claude-code", PLACES["claude-code"], userConfig=declared)
    box.write("~/.claude/.credentials.json", '{"claudeAiOauth":{"accessToken":"dummy-sign-in"}}')
    assert [each.message for each in box.wb.source.findings() if each.page == "plugins"] == [
        f"The plugin kit@skills-dir in {box.path('~/.claude/skills/kit')} needs a value for size."
    ]
    for wrong in ("10", "nan", "many", True):
        with pytest.raises(WorkbenchError, match="size must be"):
            box.wb.configure_plugin("claude-code", "kit", {"size": wrong})
    change = box.wb.configure_plugin("claude-code", "kit", {"size": "3", "api_token": "dummy-value"})
    change.apply()
    assert box.json(CLAUDE) == {"pluginConfigs": {"kit@skills-dir": {"options": {"size": 3}}}}
    assert box.json("~/.claude/.credentials.json")["pluginSecrets"] == {"kit@skills-dir": {"api_token": "dummy-value"}}
    assert "dummy-" not in f"{change!r}{rows(box, 'claude-code')}{box.stored()}"
    assert not box.wb.configure_plugin("claude-code", "kit", box.wb.plugin_options("claude-code", "kit"))


def test_a_marketplace_plugin_keeps_its_files_while_another_project_uses_them(box):
    cache = str(box.path(make(box, "claude-code", "~/.claude/plugins/cache/shop/kit/1.0.0")))
    other = {"scope": "project", "projectPath": "/elsewhere", "installPath": cache}
    file = "~/.claude/plugins/installed_plugins.json"
    box.write(file, {"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": cache}, other]}})
    assert states(box, "claude-code") == {"kit": "off"}
    box.wb.switch_plugin("claude-code", "kit@shop", on=True).apply()
    with pytest.raises(WorkbenchError, match="claude plugin update"):
        box.wb.update_plugin("claude-code", "kit")
    box.wb.remove_plugin("claude-code", "kit").apply()
    assert box.json(file)["plugins"] == {"kit@shop": [other]}
    assert box.json(CLAUDE) == {"enabledPlugins": {}}
    assert box.path(cache).exists()


def test_codex_reads_the_newest_cached_version(box):
    box.write(CODEX, '# Mine\n[plugins."kit@shop"]\nenabled = true\n\n[plugins."gone@shop"]\nenabled = true\n')
    for version in ("1.9.0", "1.10.0"):
        make(box, "agents-app", f"~/.codex/plugins/cache/shop/kit/{version}", version=version)
    assert states(box, "codex") == {"kit": "on", "gone": "broken"}
    assert (rows(box, "codex")["kit"].version, rows(box, "codex")["kit"].brings) == ("1.10.0", {"skill": ["lint"]})
    box.wb.switch_plugin("codex", "kit", on=False).apply()
    box.wb.remove_plugin("codex", "gone").apply()
    assert box.read(CODEX).strip() == '# Mine\n[plugins."kit@shop"]\nenabled = false'


def test_opencode_keeps_scripts_and_options_while_they_are_off(box):
    box.write(OPENCODE, {"plugin": [["notes@1.2.0", {"loud": True}], "other"]})
    box.write(".opencode/plugins/bell.js", "// Ring\r\n")
    for on in (False, True):
        for name in ("notes", "bell"):
            box.wb.switch_plugin("opencode", name, on=on).apply()
        assert box.path(".opencode/plugins/bell.js").exists() == on
        assert box.json(OPENCODE)["plugin"] == ["other", *[["notes@1.2.0", {"loud": True}]] * on]
    assert box.read(".opencode/plugins/bell.js") == "// Ring\r\n"


def test_zidane_holds_back_project_extensions_and_other_agents_layouts(box):
    box.write(".agents/extensions/bell/index.ts", "")
    box.write("~/.agents/extensions/bell/index.js", "")
    make(box, "claude-code", "~/.agents/plugins/kit")
    assert box.wb.plugins("zidane").state.tolist() == ["held", "held", "on"]
    box.write(ZIDANE, {"settings": {"loadProjectExtensions": True}})
    assert box.wb.plugins("zidane").state.tolist() == ["held", "on", "held"]
    with pytest.raises(WorkbenchError, match="Several are named bell"):
        box.wb.remove_plugin("zidane", "bell")
    reach, _ = box.wb.source.feature(PluginsService).reach(["zidane", "agents-app", "zed"])
    assert [(each.state, each.got) for each in reach.values()] == [("counted", 1), ("counted", 1), ("no way in", 0)]


def test_the_command_asks_before_installing(box, capsys):
    where = ["--home", str(box.home), "--project", str(box.project)]
    install = ["plugins", "install", "gemini-cli", make(box, "gemini-cli"), *where]
    assert main(install)
    assert "--yes" in capsys.readouterr().err
    assert not main([*install, "--yes"])
    assert not main(["plugins", "off", "gemini-cli", "kit", *where])
    capsys.readouterr()
    assert not main(["plugins", "--json", *where])
    assert [(row["name"], row["state"]) for row in json.loads(capsys.readouterr().out)] == [("kit", "off")]


@pytest.mark.parametrize("odd", [None, 5, [], [None], {}, "", "\0", "/" + "x" * 5000, "file://[", "../" * 50])
def test_odd_records_never_raise(box, odd):
    records = {"a@m": odd, "b@m": [{"scope": "user", "installPath": odd}], "c@m": [{"scope": odd, "projectPath": odd}]}
    box.write("~/.claude/plugins/installed_plugins.json", {"version": 2, "plugins": records})
    box.write("~/.claude/plugins/known_marketplaces.json", {"m": {"source": {"source": "directory", "path": odd}}})
    paths = dict.fromkeys(("skills", "commands", "agents", "hooks", "mcpServers"), odd)
    make(box, "claude-code", "~/.claude/skills/odd", name="odd", **paths)
    make(box, "gemini-cli", "~/.gemini/extensions/odd", name="odd", contextFileName=odd)
    box.write("~/.gemini/extensions/linked/.gemini-extension-install.json", {"type": "link", "source": odd})
    box.write("~/.gemini/extensions/extension-enablement.json", {"odd": {"overrides": [odd]}})
    box.write(OPENCODE, {"plugin": [odd, [odd]]})
    box.write(".opencode/plugins/kit.js", "")
    for agent in ("claude-code", "gemini-cli"):
        make(box, agent, PLACES[agent])
    for agent in ("claude-code", "gemini-cli", "opencode"):
        assert states(box, agent)["kit"] == "on"
