"""Messages and results last as long as their cause."""

from datetime import date

from tests.mcp.stand_in_servers import quick
from tests.spend.logs import TRANSCRIPT, jsonl, reply
from tests.widgets.driving import click, shown
from workbench import Workbench, WorkbenchError
from workbench.core.change import SetValue
from workbench_widgets import App
from workbench_widgets.draft import Edit


def test_work_that_runs_by_itself_ends_only_its_own_error(box):
    app = App(box.wb)
    guard, sampling, counting = app.session.guard, object(), object()

    def fail():
        raise WorkbenchError("The sample failed.")

    guard(fail, sampling)()
    guard(list, counting)()
    assert "The sample failed." in app.saving.message.html
    guard(list, sampling)()
    assert app.saving.message.html == ""


def test_news_of_a_save_stays_until_the_next_edit(box):
    app = App(box.wb, "codex")
    app.session.emit("message", "success", "Saved.")
    app.changed.value = True
    assert "Saved." in app.saving.message.html
    app.session.edits.put("model", Edit(SetValue("codex", "model", "gpt-5.5"), "model", ("codex", "model"), None))
    assert app.saving.message.html == ""


def test_a_test_stays_through_a_switch_of_a_tool_and_recounts_its_tokens(box):
    entry = quick(box, "one")
    box.wb.add_server("codex", "one", [entry["command"], *entry["args"]]).apply()
    page = App(box.wb, "mcp").pages["mcp"]
    click(page.bar, "Test all")
    (before,) = page.tests.results.values()
    box.wb.switch_server("codex", "one", on=False, tool="first").apply()
    page.refresh()
    (after,) = page.tests.results.values()
    assert after.tokens == before.tools[1].tokens < before.tokens


def test_a_team_shows_no_figures_for_days_that_are_refused(box):
    box.write(TRANSCRIPT, jsonl(reply("a")))
    page = App(Workbench.open(box.wb.snapshot("ann"), box.wb.snapshot("bob")), "team").pages["team"]
    page.until.value = date(2026, 5, 1)
    assert "$" in page.spend.html
    page.since.value = date(2026, 5, 2)
    assert "is after the last" in shown(page)
    assert "$" not in shown(page)
