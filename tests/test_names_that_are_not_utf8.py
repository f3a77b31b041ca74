"""Linux lets a file's name be any bytes."""

import os
import shutil
import subprocess
import sys

import msgspec
import pytest

from tests.widgets.driving import visit_every_page
from workbench import Workbench, WorkbenchError
from workbench.cli import main
from workbench.demo import temporary_demo
from workbench.hosts.protocol import Call

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")

LATIN = os.fsdecode("café".encode("latin-1"))
FILES = (
    *(f".claude/rules/{LATIN}.md", f".claude/commands/{LATIN}.md", f".claude/skills/{LATIN}/SKILL.md"),
    *(f".agents/skills/{LATIN}/SKILL.md", f".agents/{LATIN}", f".agents/plugins/{LATIN}/plugin.json"),
    *(f"{LATIN}/AGENTS.md", f".codex/{LATIN}.config.toml", f".codex/rules/{LATIN}.rules"),
    *(f".opencode/plugins/{LATIN}.js", f".gemini/policies/{LATIN}.toml", f".claude/projects/{LATIN}/a.jsonl"),
)
COMMANDS = (
    *("agents", "doctor", "get claude-code", "get profile", "spend", "checklist", "conversations", "reach", "limits"),
    *("instructions --agent claude-code", "mcp list", "plugins list", "safelist", "skills list --calls", "watch"),
)
TABLES = ("agents", "findings", "drift", "instructions", "skills", "plugins", "mcp_servers", "mcp_calls", "safelist")


@pytest.fixture(scope="module", params=["files", "project", "home"])
def places(request, tmp_path_factory):
    """A demo home and its project, with such a name for some files or for either folder."""
    demo, project = temporary_demo()
    home = shutil.copytree(
        demo, tmp_path_factory.mktemp("names") / (LATIN if request.param == "home" else "dev"), symlinks=True
    )
    project = home / project.relative_to(demo)
    if request.param == "project":
        project = project.rename(project.with_name(LATIN))
    for file in (folder / name for folder in (home, project) for name in FILES if request.param == "files"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("---\ndescription: About it.\n---\nSteps.")
    (project / ".workbench").mkdir(exist_ok=True)
    (project / ".workbench/profile.toml").write_text("version = 1\n")
    return home, project


def test_commands_answer(places, capsys):
    home, project = map(str, places)
    for command in COMMANDS:
        main([*command.split(), "--home", home, "--project", project])
        printed = capsys.readouterr()
        assert printed.out
        assert "codec" not in printed.out + printed.err


def test_tables_spell_the_name_as_an_escape(places):
    wb = Workbench(*places)
    assert "caf\\udce9" in "".join(getattr(wb, table)().to_csv() for table in TABLES).encode().decode()


def test_every_page_opens(places):
    assert "udce9" in visit_every_page(Workbench(*places))


def test_a_snapshot_counts_the_files_and_gives_a_report(places, tmp_path):
    wb = Workbench(*places)
    opened = Workbench.open(wb.snapshot().save(tmp_path / f"{LATIN}.snapshot"))
    assert opened.instructions().bytes.tolist() == wb.instructions().bytes.tolist()
    assert "Instructions" in opened.report(tmp_path / f"{LATIN}.html").read_text(encoding="utf-8")


def test_a_host_answers(box):
    box.write(f"~/.codex/{LATIN}.config.toml", "broken")
    box.write("~/.codex/config.toml", "")
    call = msgspec.json.encode(Call(id=1, project=None, target="source", method="findings", arguments={}))
    command = [sys.executable, "-m", "workbench.cli", "serve", "--home", box.home]
    answer = subprocess.run(command, input=call + b"\n", capture_output=True, check=True).stdout
    assert b"caf\\\\udce9.config.toml" in answer


def test_a_name_from_a_table_opens_its_file(box):
    box.write(f".claude/rules/{LATIN}.md", "Be brief.")
    (name,) = box.wb.instructions("claude-code", cost=False).path
    assert box.wb.read_text(name) == "Be brief."


def test_a_save_is_refused_with_the_cause(box):
    with pytest.raises(WorkbenchError, match="not UTF-8"):
        box.at(f"../{LATIN}").set("claude-code", "model", "haiku", scope="project").apply()
    assert not box.path(f"../{LATIN}/.claude/settings.json").exists()
