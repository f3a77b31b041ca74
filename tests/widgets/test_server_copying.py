from tests.sandbox import CODEX, ZED
from tests.widgets.driving import click, opened, press


def test_copy_to_every_agent_copies_the_server_that_is_open(box):
    box.write("~/.claude.json", {"mcpServers": {"db": {"command": "production-db"}}})
    box.write(CODEX, '[mcp_servers.db]\ncommand = "staging-db"\nenabled = false\n')
    box.write(ZED, {})
    page, save = opened(box)
    page.refresh("codex:user:db")
    click(page.card, "Copy to…")
    press(page.panel, "Copy to every agent")
    save()
    assert box.json(ZED) == {"context_servers": {"db": {"command": "staging-db", "args": [], "enabled": False}}}
