"""One bad file or folder takes nothing else with it, and is named."""

import json
import os
import subprocess
import sys

import pytest

from tests.sandbox import AS_A_USER, CLAUDE, CODEX, GEMINI, OPENCODE, needs_a_user
from tests.skills.making import skill
from workbench import WorkbenchError

OURS = "~/.local/share/agent-workbench"
FAULTS = {
    "folder": lambda file: file.mkdir(),
    "pipe": os.mkfifo,
    "link loop": lambda file: file.symlink_to(file.name),
    "deep": lambda file: file.write_text("[" * 50_000 + "]" * 50_000),
    "newer": lambda file: file.write_text('{"version": 99}'),
    "wrong types": lambda file: file.write_text('{"plugins": 1, "servers": [], "commits": {"a": 1}, "counts": 1}'),
}


@pytest.fixture(autouse=True)
def _agents(box):
    for file in (CLAUDE, GEMINI, OPENCODE):
        box.write(file, {})
    box.write(CODEX, '[mcp_servers.db]\ncommand = "db"\nenv_vars = ["KEY"]\n')
    box.write("~/.agents/skills/pdf/SKILL.md", skill("pdf"))
    box.write("~/.gemini/extensions/kit/gemini-extension.json", {"name": "kit", "version": "1"})
    box.write("AGENTS.md", "Run the tests.\n")


def spoil(box, name, fault):
    box.path(name).parent.mkdir(parents=True, exist_ok=True)
    FAULTS[fault](box.path(name))


def assert_the_rest_is_listed(wb):
    assert "db" in set(wb.mcp_servers().name)
    assert "pdf" in set(wb.skills().name)
    assert "kit" in set(wb.plugins().name)
    assert wb.instructions("codex", cost=False).loaded.any()


def said(wb):
    return " ".join(wb.findings().message)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_or_newer_file_of_ours_is_named_and_left_alone(box, fault):
    names = ["plugin-origins.json", "server-origins.json", "skill-commits.json"]
    for name in names:
        spoil(box, f"{OURS}/{name}", fault)
    assert_the_rest_is_listed(box.wb)
    assert all(name in said(box.wb) for name in names)
    with pytest.raises(WorkbenchError, match=r"plugin-origins\.json"):
        box.wb.create_plugin("claude-code", "new")
    if fault == "newer":
        assert box.json(f"{OURS}/plugin-origins.json") == {"version": 99}


@pytest.mark.parametrize("fault", ["folder", "pipe", "link loop"])
def test_a_file_of_variables_that_cannot_be_read_gives_none(box, fault):
    box.write(OPENCODE, {"mcp": {"o": {"type": "local", "command": ["run", "{file:token}"]}}})
    for name in ("~/.codex/.env", "~/.config/opencode/token", "~/.agents/.skill-lock.json"):
        spoil(box, name, fault)
    assert_the_rest_is_listed(box.wb)
    assert [*box.wb.mcp_servers().missing] == [["KEY"], ["file:token"]]
    assert all(str(box.path(name)) in said(box.wb) for name in ("~/.codex/.env", "~/.agents/.skill-lock.json"))


@pytest.mark.parametrize(
    "text", ["[" * 50_000, '{"name": "\\ud800", "version": "1"}', '{"name": "a", /**/ "version": "1"}']
)
def test_a_manifest_past_what_json_allows_breaks_only_its_plugin(box, text):
    box.write("~/.gemini/extensions/bad/gemini-extension.json", text)
    box.write("~/.gemini/extensions/extension-enablement.json", text)
    assert [*box.wb.plugins("gemini-cli").state] == ["broken", "on"]


@pytest.mark.parametrize("name", ["y" * 5000, "a\0b", "**/*.md"])
def test_a_setting_that_names_an_impossible_path_finds_nothing_there(box, name):
    box.write(GEMINI, {"context": {"fileName": [name], "memoryBoundaryMarkers": [name]}})
    box.write(OPENCODE, {"instructions": [name], "skills": {"paths": [name]}, "plugin": [f"./{name}"]})
    box.write(CLAUDE, {"autoMemoryDirectory": name})
    for link in ("one", "two"):
        box.path(link).symlink_to(".")
    assert_the_rest_is_listed(box.wb)
    assert box.wb.instructions(cost=False).query("agent == 'opencode' and kind == 'instructions'").loaded.sum() == 1


@needs_a_user
def test_a_closed_folder_hides_only_what_is_in_it(box):
    closed = [
        box.write(f"{name}/x/SKILL.md", "").parents[1] for name in (".claude", "~/.claude/skills", "~/.claude/rules")
    ]
    code = (
        "import json, sys; from workbench import Workbench; from workbench.reach.service import ReachService\n"
        "grid = Workbench(*sys.argv[1:]).source.feature(ReachService).grid()\n"
        "print(json.dumps([sum(each.got for each in grid.cells), [each.message for each in grid.findings]]))"
    )
    for folder in closed:
        folder.chmod(0)
    done = subprocess.run(
        [*AS_A_USER, sys.executable, "-c", code, box.home, box.project], capture_output=True, check=False
    )
    for folder in closed:
        folder.chmod(0o700)
    assert not done.stderr
    got, messages = json.loads(done.stdout)
    assert got >= 8
    assert f"{closed[1]} cannot be read: Permission denied. No skill in it is found." in messages


def test_a_list_of_servers_with_a_byte_order_mark_is_listed(box):
    box.write("~/.agents/mcps.json", '\ufeff[\r\n  {"name": "a", "command": "a"}\r\n]\r\n')
    assert [*box.wb.mcp_servers("zidane").name] == ["a"]


def test_a_plugins_secret_option_is_not_parked_in_our_folder(box):
    box.write(OPENCODE, {"plugin": [["notify@1", {"apiKey": "dummy-hunter2-value"}]]})
    with pytest.raises(WorkbenchError, match="gives it a secret"):
        box.wb.switch_plugin("opencode", "notify", on=False)
