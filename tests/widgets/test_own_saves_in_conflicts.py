"""A conflict with a save that the window itself made blames nobody."""

from tests.sandbox import CLAUDE
from tests.widgets.driving import click, row, shown
from workbench_widgets import App


def test_an_undo_that_clashes_with_a_pending_edit_is_not_someone_else(box):
    box.write(CLAUDE, {"language": "en"})
    box.wb.set("claude-code", "language", "de").apply()
    app = App(box.wb)
    row(app, "claude-code", "language").control.value = "fr"
    app.go_to("history")
    click(app.pages["history"]._view, "Undo")  # noqa: SLF001
    app.saving.review.children[0].children[-1].children[-1].click()
    app.session.edits.check()
    assert 'was saved differently after you opened it.\nYours: "fr"\nSaved: "en"' in shown(app.saving.conflicts)
    assert "someone else" not in shown(row(app, "claude-code", "language")) + shown(app.saving.bar)
