"""Whatever is where a file should be, and whatever it holds, every page still opens and the audits still answer."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import tomlrt

from tests.sandbox import AS_A_USER, needs_a_user
from workbench import Workbench
from workbench.cli import main
from workbench.demo import build_demo
from workbench.files.workspace import Workspace
from workbench_widgets import App
from workbench_widgets.rail import destinations

FAULTS = {
    "folder": lambda file: file.mkdir(),
    "pipe": os.mkfifo,
    "link loop": lambda file: file.symlink_to(file.name),
    "not text": lambda file: file.write_bytes(b"\xff\xfe\0\x80" * 9),
    "another shape": lambda file: file.write_text("[[], 1]\n"),
}
WRONG = [True, 0, -1, 1.5, "", "x", "\0", "../..", "a" * 5000, [], [[]], [1, "a", {}], {}, {"": {"": []}}]
AUDITS = ("get profile", "reach", "instructions", "skills list", "mcp list", "spend", "conversations", "safelist")


def use_everything(home, project):
    wb = Workbench(home, project)
    app = App(wb)
    assert "wb-error" not in app.saving.message.html
    for page in destinations(app.session):
        app.go_to(page)
    for command in AUDITS:
        assert main([*command.split(), "--home", str(home), "--project", str(project)]) == 0
    return wb


def places_in(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        yield from places_in(each) if isinstance(each, dict | list) else ()


@pytest.mark.parametrize("fault", FAULTS)
def test_something_else_is_where_each_file_was(tmp_path, fault):
    project = build_demo(tmp_path)
    for file in [each for each in tmp_path.rglob("*") if each.is_file() and each.name != ".workbench-demo"]:
        file.unlink()
        FAULTS[fault](file)
    wb = use_everything(tmp_path, project)
    assert str(tmp_path / ".claude/settings.json") in set(wb.findings().file)
    assert Workbench.open(wb.snapshot()).spend().attrs["totals"]["requests"] == 0


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "3"))))
def test_each_file_has_values_of_the_wrong_type(tmp_path, seed):
    project, chance = build_demo(tmp_path), random.Random(seed)
    for file in sorted(each for each in tmp_path.rglob("*") if each.suffix in {".json", ".jsonc", ".toml"}):
        data = Workspace().data(file)
        places = [*places_in(data)]
        for holder, key in chance.sample(places, min(len(places), 2)):
            holder[key] = json.loads(json.dumps(chance.choice(WRONG + [None] * (file.suffix != ".toml"))))
        file.write_text(tomlrt.dumps(data) if file.suffix == ".toml" else json.dumps(data))
    assert "Findings" in use_everything(tmp_path, project).report_text()


@needs_a_user
@pytest.mark.parametrize(
    "closed",
    [
        (".gemini", ".local/share/opencode", ".codex", ".local/share/agent-workbench/limits"),
        (".gemini/tmp/*", ".local/share/zed/threads", ".claude/projects", "work/docs-site"),
    ],
)
def test_closed_folders_are_named_and_the_rest_counts(tmp_path, closed):
    project = build_demo(tmp_path)
    folders = [next(tmp_path.glob(name)) if "*" in name else tmp_path / name for name in closed]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0)
    script = f"import sys, {__name__} as t; print(t.use_everything(*sys.argv[1:]).spend().attrs)"
    command = [*AS_A_USER, sys.executable, "-c", script, tmp_path, project]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    for folder in folders:
        folder.chmod(0o700)
    assert done.returncode == 0, done.stderr
    totals_and_notes = done.stdout.splitlines()[-1]
    assert "'requests': 0" not in totals_and_notes
    assert all(str(folder) in totals_and_notes for folder in folders[:3])
