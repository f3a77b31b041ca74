from tests.sandbox import CLAUDE
from tests.widgets.driving import click, press, saved_state, shown
from workbench_widgets import App


def test_watch_then_undo_then_keep(box):
    box.write(CLAUDE, {"model": "opus"})
    app = App(box.wb, "watched")
    page = app.pages["watched"]
    page.picker.value = CLAUDE
    press(page, "Watch")
    calm = app.rail.html
    box.write(CLAUDE, {"model": "<b>outside"})
    press(page, "Refresh")
    assert app.rail.html.count("wb-warning") > calm.count("wb-warning")
    assert "&lt;b&gt;outside" in page.view.html
    assert "b&gt;outside" not in saved_state(app)
    click(page.view, "Undo")
    press(app.saving.review, "Undo")
    assert box.json(CLAUDE) == {"model": "opus"}
    box.write(CLAUDE, {"model": "haiku"})
    press(page, "Refresh")
    click(page.view, "Keep")
    assert "Kept the change" in shown(app)
    assert box.wb.watched().state.tolist() == ["approved"]
