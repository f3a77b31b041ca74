import json

import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE
from tests.widgets.driving import click, press, saved_state, shown, type_into
from workbench import WorkbenchError
from workbench.resources.service import ResourcesService
from workbench_widgets import App

OURS = "~/.local/share/agent-workbench/resources.toml"
THEIRS = "~/.agents-server/root/resources.json"
GPU = {"name": "gpu", "displayName": "GPU", "description": "Train.", "holders": 1, "defaultMinutes": 9, "later": True}


def test_declare_edit_and_undo(box, run):
    run("resources", "set", " Build ", "--description", "Before a build.", "--holders", 2)
    first = box.read(OURS)
    assert first == 'version = 1\n\n[resources.build]\ndescription = "Before a build."\nholders = 2\n'
    run("resources", "set", "build", "--longest-minutes", 10)
    (row,) = run("resources", "--json")["resources"]
    assert (row["holders"], row["usual_minutes"], row["longest_minutes"]) == (2, 10, 10)
    assert "0 of 2" in run("resources")
    run("undo")
    assert box.read(OURS) == first
    run("resources", "remove", "build")
    assert "None is declared" in run("resources")


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("", {}, "name takes"),
        ("a", {"description": " "}, "needs a description"),
        ("a", {"holders": 0}, ">= 1"),
        ("a", {"holders": True}, "Expected `int`"),
        ("a", {"usual_minutes": 241}, "longer than the longest"),
        ("a", {"places": 2}, "places"),
    ],
)
def test_a_bad_declaration_is_refused(box, name, fields, cause):
    with pytest.raises(WorkbenchError, match=cause):
        box.wb.declare_resource(name, **{"description": "Use."} | fields)


@pytest.mark.parametrize("text", ["version = 2", "[resources", "resources = 3", "[resources.a]\nholders = 1"])
def test_a_newer_or_broken_file_is_named_and_left_alone(box, run, text):
    box.write(OURS, text)
    assert "resources.toml" in run("resources", fails=True)
    assert "resources.toml" in run("resources", "set", "b", "--description", "Use.", fails=True)
    assert [each.file for each in box.wb.source.findings()].count(str(box.path(OURS))) == 1
    assert box.read(OURS) == text


def test_a_file_written_by_hand_keeps_its_form(box):
    text = '\ufeff# Mine\r\n[resources.Build]\r\ndescription = "Use."  # why\r\nholders = 1\r\n'
    box.write(OURS, text)
    box.wb.declare_resource("build", holders=3).apply()
    assert text.partition("Mine\r\n")[2].replace("= 1", "= 3") in box.read(OURS)
    assert box.wb.resources().holders.tolist() == [3]


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_the_agents_apps_own_are_edited_in_its_format(box, save):
    original = save(json.dumps([GPU], indent=2) + "\n")
    box.write(THEIRS, original)
    leases = box.write("~/.agents-server/root/leases.json", "its own")
    wb = box.wb
    wb.declare_resource("GPU", agent="agents-app", holders=3, usual_minutes=None).apply()
    wb.declare_resource("Test Phone", agent="agents-app", description="Install.", longest_minutes=20).apply()
    phone = {"name": "test phone", "displayName": "Test Phone", "description": "Install.", "holders": 1}
    gpu = {key: value for key, value in GPU.items() if key != "defaultMinutes"} | {"holders": 3}
    assert json.loads(box.read(THEIRS).lstrip("\ufeff")) == [gpu, phone | {"maximumMinutes": 20}]
    wb.remove_resource("gpu", agent="agents-app").apply()
    assert wb.resources()[["name", "agent"]].to_numpy().tolist() == [["test phone", "agents-app"]]
    for _ in range(3):
        wb.source.undo(None)
    assert (box.read(THEIRS), leases.read_text(), box.path(OURS).exists()) == (original, "its own", False)


def test_the_agents_apps_limits_hold(box):
    def declare(name, **fields):
        return box.wb.declare_resource(name, agent="agents-app", description="Use.", **fields)

    with pytest.raises(WorkbenchError, match="keeps no resources"):
        declare("gpu")
    box.path(THEIRS).parent.mkdir(parents=True)
    for name, fields in [("Screen", {}), ("browser:x", {}), ("a", {"holders": 21}), ("a", {"longest_minutes": 241})]:
        with pytest.raises(WorkbenchError, match="The Agents app"):
            declare(name, **fields)
    declare("a").apply()
    assert box.json(THEIRS) == [{"name": "a", "displayName": "a", "description": "Use.", "holders": 1}]


def test_a_secret_in_the_agents_apps_file_stays_hidden_and_intact(box):
    secret = "sk-ant-api03-" + "a1B2c3D4" * 6
    box.write(THEIRS, [GPU | {"description": f"Use {secret} to train."}])
    masked = box.wb.source.feature(ResourcesService).declaration("gpu", "agents-app").description
    change = box.wb.declare_resource("gpu", agent="agents-app", description=masked, holders=2)
    assert secret not in masked + change.diff
    change.apply()
    assert secret in box.read(THEIRS)


def test_one_change_connects_every_agent_and_leaves_out_a_broken_one(box):
    for file, text in {CLAUDE: "{}", CODEX: "", OPENCODE: "{}", GEMINI: "{broken"}.items():
        box.write(file, text)
    change = box.wb.connect_resources()
    assert any("Gemini CLI is left out" in note for note in change.notes)
    change.apply()
    connections = box.wb.source.feature(ResourcesService).connections()
    assert [connections[name] for name in ("Claude Code", "Codex", "OpenCode", "Gemini CLI")] == [True] * 3 + [False]
    assert not box.wb.connect_resources()
    box.write(CODEX, '[mcp_servers.workbench-resources]\ncommand = "/moved/python"\n')
    box.wb.connect_resources("codex").apply()
    assert "workbench.resources.server" in box.read(CODEX)


def test_the_page_declares_shows_the_line_and_ends_leases(box, board):
    app = App(box.wb, "resources")
    page = app.pages["resources"]
    click(page.tools, "Add resource")
    page.form.name.value = "build"
    type_into(page.form.description, "<b>Migrate")
    press(page, "Review")
    assert "already declared" in shown(app)
    page.form.name.value = "db"
    press(page, "Review")
    press(app.saving.review, "Add")
    assert "&lt;b&gt;Migrate" in page.view.html

    for who in ("first-holder", "second", "third"):
        board.join("build", who)
    page.pulse.beat()
    assert all(text in page.view.html for text in ("1 of 1 held", "30 min left", "#2 in line"))
    assert "first-holder" not in saved_state(app)
    for label in ("Remove from line", "Yes, remove", "End lease", "Yes, end"):
        click(page.view, label)
    assert box.wb.leases()[["who", "state"]].to_numpy().tolist() == [["third", "holding"]]

    click(page.view, "Edit")
    page.form.numbers["holders"].value = "4"
    press(page, "Review")
    press(app.saving.review, "Save")
    assert "1 of 4 held" in page.view.html
    click(page.view, "Remove")
    press(app.saving.review, "Remove")
    assert "No longer declared" in page.view.html
