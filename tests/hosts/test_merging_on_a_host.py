from tests.sandbox import CLAUDE
from tests.widgets.driving import click, press, type_into
from workbench_widgets import App


def test_a_hosts_list_is_merged_and_its_conflict_settled(box, far):
    far.write(CLAUDE, {"permissions": {"deny": ["Read"]}})
    app = App(box.wb.on("build"))
    app.go_to("claude-code", "model")
    form = app.pages["claude-code"].form
    form.rows["model"].control.value = "mine"
    app.go_to("claude-code", "permissions.deny")
    type_into(form.rows["permissions.deny"].control, ["Read", "Edit"])
    far.write(CLAUDE, {"model": "theirs", "permissions": {"deny": ["Read", "Write"]}})
    press(app.saving.bar, "Save")
    click(app.saving.conflicts, "Keep yours")
    press(app.saving.bar, "Save")
    assert far.json(CLAUDE) == {"model": "mine", "permissions": {"deny": ["Read", "Write", "Edit"]}}
