"""A copy is of the server that was chosen, is no more on than it was, and goes where servers usually are."""

import pytest

from tests.mcp.configuring import STATE, WRITABLE, feature, trust
from tests.sandbox import CLAUDE, GEMINI, OPENCODE, ZED, ZIDANE
from workbench import WorkbenchError

SWITCHABLE = WRITABLE[:-1]


@pytest.fixture(autouse=True)
def _agents(box):
    for file in (CLAUDE, GEMINI, OPENCODE, ZED):
        box.write(file, {})
    box.write(ZIDANE, {"settings": {}})
    box.write("~/.agents/settings/retention.json", {})
    trust(box)


def targets(box):
    return {server.agent: server.target for server in feature(box.wb).servers()}


def started(box):
    return {(server.agent, server.scope) for server in feature(box.wb).servers() if server.enabled}


@pytest.fixture
def namesakes(box):
    box.wb.add_server("claude-code", "db", "production-db").apply()
    box.wb.add_server("codex", "db", "staging-db").apply()


@pytest.mark.usefixtures("namesakes")
def test_the_chosen_entry_is_shared_and_not_its_namesake(box):
    change = box.wb.share("mcp", "codex:user:db")
    assert "Claude Code keeps its own db, which is another server." in change.notes
    change.apply()
    assert targets(box) == dict.fromkeys(WRITABLE, "staging-db") | {"claude-code": "production-db"}


@pytest.mark.usefixtures("namesakes")
def test_a_name_that_means_two_servers_is_not_guessed_at(box):
    with pytest.raises(WorkbenchError, match="claude-code:user:db, codex:user:db"):
        box.wb.share("mcp", "db")
    offers = {offer.id: offer.name for offer in feature(box.wb).reach(WRITABLE)[1]}
    assert offers == {"claude-code:user:db": "db, of Claude Code", "codex:user:db": "db, of Codex"}


def test_a_name_that_means_one_server_is_enough(box):
    for agent in ("claude-code", "codex"):
        box.wb.add_server(agent, "db", "db-mcp").apply()
    assert [offer.name for offer in feature(box.wb).reach(WRITABLE)[1]] == ["db"]
    box.wb.share("mcp", "db").apply()
    assert targets(box) == dict.fromkeys(WRITABLE, "db-mcp")


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("agent", SWITCHABLE)
def test_a_server_that_is_off_is_shared_as_off(box, agent, scope):
    box.wb.add_server(agent, "db", "db-mcp", scope=scope).apply()
    box.wb.switch_server(agent, "db", on=False).apply()
    change = box.wb.share("mcp", f"{agent}:{scope}:db")
    assert any(note.startswith("Agents app is left out") for note in change.notes)
    change.apply()
    assert targets(box).keys() >= {*SWITCHABLE}
    assert not {agent for agent, _ in started(box)} & {*WRITABLE}


@pytest.mark.parametrize(
    ("source", "to"), [("claude-code", "codex"), ("gemini-cli", "claude-code"), ("zed", "gemini-cli")]
)
def test_a_single_copy_stays_off_too(box, source, to):
    box.wb.add_server(source, "db", "db-mcp").apply()
    box.wb.switch_server(source, "db", on=False).apply()
    box.wb.copy_server("db", source, to).apply()
    assert (len(targets(box)), started(box)) == (2, set())


def test_a_copy_that_is_off_does_not_switch_off_a_namesake(box):
    box.wb.add_server("claude-code", "db", "theirs", scope="project").apply()
    box.write(ZED, {"context_servers": {"db": {"command": "db-mcp", "enabled": False}}})
    with pytest.raises(WorkbenchError, match="another name"):
        box.wb.copy_server("db", "zed", "claude-code")


def test_an_untrusted_folder_is_not_taken_for_a_switch(box):
    box.write(GEMINI, {"mcpServers": {"db": {"command": "db-mcp"}}})
    elsewhere = box.at("~/elsewhere")
    assert not elsewhere.mcp_servers("gemini-cli").enabled.any()
    elsewhere.copy_server("db", "gemini-cli", "zed").apply()
    assert ("zed", "user") in started(box)


@pytest.mark.parametrize("here", [False, True])
@pytest.mark.parametrize("agent", ["claude-code", "gemini-cli", "codex", "opencode"])
def test_a_removed_server_leaves_no_switch_behind(box, agent, here):
    box.wb.add_server(agent, "db", "old").apply()
    box.wb.switch_server(agent, "db", on=False, here=here).apply()
    box.wb.remove_server(agent, "db").apply()
    box.wb.add_server(agent, "db", "new").apply()
    assert started(box) == {(agent, "user")}


@pytest.mark.parametrize("settings", [{}, {"linux": {"context_servers": {"old": {"command": "old"}}}}])
def test_zeds_new_servers_are_not_for_one_system_only(box, settings):
    box.write(ZED, settings)
    box.write(STATE, {"mcpServers": {"copied": {"command": "b"}}})
    box.wb.add_server("zed", "added", "a").apply()
    box.wb.import_from("claude-code", "zed").apply()
    written = box.json(ZED)
    assert [*written.pop("context_servers")] == ["added", "copied"]
    assert written == settings
