from tests.widgets.driving import click, descendants, press, saved_state, shown, type_into
from workbench_widgets.pages.mcp import McpPage
from workbench_widgets.parts import PrivateInput

SECRET = "dummy-hunter2-value"


def opened(box):
    page, changes = McpPage(box.wb), []
    page.session.on("review", lambda change, _: changes.append(change))

    def save():
        changes.pop().apply()
        page.refresh()

    return page, save


def test_add_set_a_secret_edit_copy_and_remove(box):
    page, save = opened(box)
    assert "No MCP server was found." in shown(page)
    click(page.bar, "Add a server")
    page.form.agent.value, page.form.name.value = "claude-code", "db"
    type_into(page.form.command, f"db-mcp --token {SECRET} '<b>'")
    type_into(page.form.env, [["KEY", "${DB_KEY}"]])
    press(page.form.widget, "Review")
    save()
    assert "needs DB_KEY" in shown(page)
    assert "&lt;b&gt;" in page.table.html
    click(page.table, "db")
    click(page.card, "Set…")
    type_into(next(each for each in descendants(page.prompt) if isinstance(each, PrivateInput)), SECRET)
    press(page.prompt, "Review")
    assert SECRET not in saved_state(page) + shown(page)
    save()
    assert "Replace…" in page.card.html
    click(page.card, "Edit")
    assert SECRET not in page.form.command.content
    type_into(page.form.command, page.form.command.content + " more")
    press(page.form.widget, "Review")
    save()
    assert box.json("~/.claude.json")["mcpServers"]["db"]["args"] == ["--token", SECRET, "<b>", "more"]
    click(page.card, "Copy to…")
    page.prompt.children[0].children[1].value = "opencode"
    press(page.prompt, "Review")
    save()
    click(page.card, "Remove")
    save()
    assert [*box.wb.mcp_servers().agent] == ["opencode"]


def test_verify_writes_nothing_and_says_when_a_server_does_not_answer(box):
    page, _ = opened(box)
    click(page.bar, "Add a server")
    type_into(page.form.command, str(box.path("no-such-program")))
    press(page.form.widget, "Verify")
    assert "It did not answer" in shown(page)
    assert box.wb.mcp_servers().empty
