import tomllib

import pytest

from tests.mcp.configuring import SECRET, STATE, WRITABLE, trust
from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED, ZIDANE
from tests.skills.making import skill
from workbench import WorkbenchError
from workbench.cli import main
from workbench.mcp.service import McpService
from workbench.plugins.service import PluginsService
from workbench.skills.service import SkillsService

URL = "https://example.com/mcp"
CLIENT = {"client_id": "shop", "client_secret": SECRET, "callback_port": "8123", "scopes": "read write"}


@pytest.fixture(autouse=True)
def _agents(box):
    for file in (CLAUDE, GEMINI, OPENCODE, ZED):
        box.write(file, {})
    box.write(ZIDANE, {"settings": {}})
    trust(box)


def command(box, *words):
    return main([*words, "--yes", "--home", str(box.home), "--project", str(box.project)])


def started(box):
    return box.wb.mcp_servers().query("enabled")


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_server_is_switched_in_every_agent_that_can(box, scope):
    box.write("~/.agents/settings/retention.json", {})
    for agent in WRITABLE:
        box.wb.add_server(agent, "db", "db-mcp", scope=scope).apply()
    change = box.wb.switch_everywhere("mcp", "db", on=False)
    assert [note.partition(":")[0] for note in change.notes if "left out" in note] == ["Agents app is left out"]
    change.apply()
    assert set(started(box).agent) == {"agents-app"}
    assert not box.wb.switch_everywhere("mcp", "db", on=False)
    assert command(box, "mcp", "enable", "db", "--everywhere") == 0
    assert set(started(box).agent) == {*WRITABLE}


def test_off_everywhere_leaves_no_weaker_entry_to_take_over(box):
    for agent in ("zidane", "codex", "opencode"):
        for scope in ("user", "project"):
            box.wb.add_server(agent, "db", f"{scope}-db", scope=scope).apply()
    box.wb.switch_everywhere("mcp", "db", on=False).apply()
    assert not box.wb.mcp_servers().enabled.any()
    assert not box.at("~/elsewhere").mcp_servers().enabled.any()
    box.wb.switch_everywhere("mcp", "db", on=True).apply()
    assert [*started(box).target] == ["project-db"] * 3


def test_a_skill_and_its_namesake_are_switched_in_every_agent_that_can(box):
    box.write("~/.agents/skills/pdf/SKILL.md", skill("pdf"))
    box.write("~/.claude/skills/pdf/SKILL.md", skill("pdf", "A copy"))
    box.write("~/.agents/skills/other/SKILL.md", skill("other"))
    before = box.wb.skills()
    change = box.wb.switch_everywhere("skills", "pdf", on=False)
    assert any(note.startswith("Zed is left out") for note in change.notes)
    change.apply()
    found = box.wb.skills()
    assert set(found.agent[(found.name == "pdf") & (found.state == "listed")]) == {"zed"}
    assert "off" not in set(found.state[found.name == "other"])
    assert command(box, "skills", "on", "pdf", "--everywhere") == 0
    assert [*box.wb.skills().state] == [*before.state]


@pytest.mark.parametrize("kind", ["mcp", "skills"])
def test_an_unknown_name_is_refused(box, kind):
    with pytest.raises(WorkbenchError, match="nope"):
        box.wb.switch_everywhere(kind, "nope", on=False)


@pytest.mark.parametrize("to", ["codex", "gemini-cli", "zed", "zidane"])
def test_one_change_imports_servers_and_skills_and_leaves_the_source_alone(box, to):
    mine = {"a": {"command": "a"}, "held": {"command": "theirs"}, "bad name": {"command": "b"}}
    local = {"mcpServers": {"here": {"command": "h", "args": ["--token", SECRET]}}}
    box.write(STATE, {"mcpServers": mine, "projects": {str(box.project): local}})
    box.write(".mcp.json", {"mcpServers": {"p": {"type": "http", "url": URL}}})
    box.write("~/.claude/skills/one/SKILL.md", skill("one"))
    box.write(".claude/skills/two/SKILL.md", skill("two"))
    box.wb.add_server(to, "held", "ours").apply()
    source = box.read(STATE)
    change = box.wb.import_from("claude-code", to)
    assert {note.partition(" is left out")[0] for note in change.notes} >= {"bad name", "here"}
    change.apply()
    servers = {(each.name, each.scope, each.target) for each in box.wb.mcp_servers(to).itertuples()}
    assert servers == {("a", "user", "a"), ("held", "user", "ours"), ("p", "project", URL)}
    assert [*box.wb.skills(to).state] == ["listed", "listed"]
    assert box.read(STATE) == source
    assert not box.wb.import_from("claude-code", to)
    box.wb.undo()
    assert [*box.wb.mcp_servers(to).name] == ["held"]
    assert command(box, "adopt", "--from", "claude-code", "--to", to, "--only", "skills") == 0
    assert (len(box.wb.mcp_servers(to)), set(box.wb.skills(to).state)) == (1, {"listed"})


def test_an_oauth_client_is_spelled_for_each_agent(box):
    change = box.wb.add_server("opencode", "docs", URL, oauth=CLIENT)
    assert SECRET not in repr(change)
    change.apply()
    notes = [
        note
        for to in ("claude-code", "codex", "gemini-cli", "zed")
        for note in box.wb.copy_server("docs", "opencode", to).apply().notes
    ]
    own = {"clientId": "shop", "clientSecret": SECRET}
    assert box.json(OPENCODE)["mcp"]["docs"]["oauth"] == own | {"callbackPort": 8123, "scope": "read write"}
    assert box.json(GEMINI)["mcpServers"]["docs"]["oauth"] == own | {
        "enabled": True,
        "redirectUri": "http://localhost:8123/oauth/callback",
        "scopes": ["read", "write"],
    }
    assert box.json(STATE)["mcpServers"]["docs"]["oauth"] == {
        "clientId": "shop",
        "callbackPort": 8123,
        "scopes": "read write",
    }
    assert tomllib.loads(box.read(CODEX))["mcp_servers"]["docs"] == {
        "url": URL,
        "scopes": ["read", "write"],
        "oauth": {"client_id": "shop", "client_secret": SECRET, "callback_port": 8123},
    }
    assert "Not carried to Claude Code with docs: its OAuth client secret." in notes
    assert any(note.startswith("Not carried to Zed with docs: its OAuth client ID") for note in notes)
    assert SECRET.encode() not in box.stored()


def test_a_client_secret_never_goes_into_a_projects_file(box):
    with pytest.raises(WorkbenchError, match="no secret is written"):
        box.wb.add_server("opencode", "docs", URL, scope="project", oauth=CLIENT)
    box.wb.add_server("opencode", "docs", URL, oauth=CLIENT).apply()
    box.wb.copy_server("docs", "opencode", "gemini-cli", "project").apply()
    assert box.json(".gemini/settings.json")["mcpServers"]["docs"]["oauth"]["clientSecret"] == "${DOCS_CLIENT_SECRET}"


def test_editing_an_oauth_client_keeps_its_other_options(box):
    other = {"enabled": False, "tokenUrl": "https://example.com/token"}
    box.write(GEMINI, {"mcpServers": {"docs": {"url": URL, "type": "http", "oauth": other}}})
    box.wb.edit_server("gemini-cli", "docs", oauth={"client_id": "shop"}).apply()
    assert box.json(GEMINI)["mcpServers"]["docs"]["oauth"] == other | {"enabled": True, "clientId": "shop"}
    box.wb.edit_server("gemini-cli", "docs", oauth={"client_id": None}).apply()
    assert box.json(GEMINI)["mcpServers"]["docs"]["oauth"] == {"tokenUrl": other["tokenUrl"]}


@pytest.mark.parametrize("oauth", [{"callback_port": "0"}, {"callback_port": "８０"}, {"audience": "a"}])
def test_a_wrong_oauth_field_is_refused(box, oauth):
    with pytest.raises(WorkbenchError, match=r"callback port is a number|only these fields"):
        box.wb.add_server("opencode", "docs", URL, oauth=oauth)


def test_verify_writes_nothing_unless_the_server_answers(box, capsys):
    assert command(box, "mcp", "add", "db", str(box.path("absent")), "--agent", "zed", "--verify") == 1
    assert "was not found" in capsys.readouterr().err
    assert box.wb.mcp_servers().empty


def test_zidanes_own_sharing_setting_is_not_second_guessed(box):
    box.write("~/.agents/mcps.json", [{"name": name, "command": "x", "shared": True} for name in ("browser", "db")])
    box.write(ZIDANE, {"settings": {"mcpSharing": {"browser": False}}})
    assert [*box.wb.mcp_servers("zidane").shared] == [None, True]
    with pytest.raises(WorkbenchError, match="settings decides"):
        box.wb.set_server_shared("zidane", "browser", shared=True)


def test_totals_count_each_thing_once(box):
    box.write("~/.agents/skills/pdf/SKILL.md", skill("pdf"))
    box.write("~/.claude/commands/go.md", "Go.")
    for agent in ("claude-code", "gemini-cli"):
        box.wb.add_server(agent, "db", "db").apply()
        box.wb.create_plugin(agent, "kit").apply()
    totals = [box.wb.source.feature(kind).total() for kind in (SkillsService, McpService, PluginsService)]
    assert totals == [2, 1, 1]


@pytest.mark.parametrize("agent", WRITABLE[:-1])
def test_a_tool_whose_name_is_respelled_is_still_known_to_be_off(box, agent):
    box.wb.add_server(agent, "db", "db").apply()
    for on in (False, True):
        assert not box.wb.switch_server(agent, "db", on=on, tool="table.drop").apply().notes
        (server,) = box.wb.source.feature(McpService).servers(agent)
        assert (server.offers("table.drop"), server.offers("other")) == (on, True)


def test_one_import_takes_any_number_of_servers(box):
    box.write(STATE, {"mcpServers": {f"s{n}": {"type": "http", "url": URL} for n in range(201)}})
    box.wb.import_from("claude-code", "codex").apply()
    assert len(box.wb.mcp_servers("codex")) == 201
