"""Write a sample of every stored format: `python -m tests.stored.make_sample NAME.zip`.

Add a sample when a format gets a new version. Never write an existing one again: it stands for what users have on disk.
"""

import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.sandbox import CLAUDE, CODEX, OPENCODE, Sandbox
from tests.spend.logs import LEDGER, TRANSCRIPT, count, header, jsonl, reply, rollout
from workbench import Workbench
from workbench.mcp.records import Draft

HOME = "/home/dev"
"""What the sample has wherever its home's path was."""
DATA = "~/.local/share/agent-workbench"
SETTINGS = '{\r\n\t"model": "old",\r\n\t"cleanupPeriodDays": 9\r\n}'
SKILL = {"SKILL.md": "---\nname: tidy\ndescription: Tidy up\n---\nTidy.\n", "notes/café.md": "Mine.\n"}


def write_small_files(box):
    wb = box.wb
    wb.set("profile", "agent.effort", "low").apply()
    wb.set("prices", "models", {"model-x": {"input": 2, "output": 10, "cache_read": 1, "cache_write_1h": 4}}).apply()
    wb.declare_resource("rig", description="The test rig.", holders=2).apply()
    wb.add_host("builder", "dev@builder.example")
    wb.set_credential("openai", "work", key="dummy", endpoint="https://models.example/v1")
    wb.watch(box.write(CODEX, 'model = "approved"\n'))
    box.write(OPENCODE, {"plugin": ["notify@1.0.0"]})
    wb.switch_plugin("opencode", "notify", on=False).apply()
    wb.add_server("opencode", "docs", Draft("docs", command="docs-mcp", origin="example/docs")).apply()
    box.write("~/source/.claude-plugin/plugin.json", {"name": "helper", "version": "1.0.0"})
    wb.install_plugins("claude-code", str(box.path("~/source"))).apply()
    # These hold digests of texts with the home's path in them, so they cannot move to another home.
    for entry in box.path(f"{DATA}/journal").glob("*.json"):
        entry.unlink()


def write_journal(box):
    box.write(CLAUDE, SETTINGS)
    for name, text in SKILL.items():
        box.write(f"~/.claude/skills/tidy/{name}", text)
    box.wb.set("claude-code", "model", "new").apply()
    box.wb.remove_skill("tidy").apply()


def write_ledger(box):
    usage = {"cache_read_input_tokens": 3000, "cache_creation": {"ephemeral_1h_input_tokens": 4000}}
    deleted = box.write(TRANSCRIPT, jsonl(reply("a", 1000, 2000, model="model-x", usage=usage, gitBranch="fix")))
    box.wb.spend()
    deleted.unlink()
    last = box.write(rollout("t1"), jsonl(*header("t1"), count(500, 500)))
    box.wb.spend()
    last.unlink()
    box.wb.import_usage(box.write("~/export.csv", "Date,Model,Input,Cost\n2026-05-02,model-y,70,1.5\n"), "cursor")
    box.path("~/export.csv").unlink()
    with closing(sqlite3.connect(box.path(LEDGER), isolation_level=None)) as ledger:
        ledger.execute("UPDATE logs SET path = replace(path, ?, ?)", (str(box.home), HOME))
        ledger.execute("VACUUM")


def write_snapshot(box):
    yesterday = datetime.now(UTC).date() - timedelta(1)
    Workbench.demo().snapshot("ann", since=yesterday, tz="UTC").save(box.path("~/ann.snapshot"))


def pack(box, target):
    with zipfile.ZipFile(target, "x") as sample:
        for file in sorted(box.home.rglob("*")):
            if file.is_file() and not file.is_relative_to(box.project):
                content = file.read_bytes()
                content = content.replace(bytes(box.home), HOME.encode()) if file.suffix == ".json" else content
                sample.writestr(zipfile.ZipInfo(file.relative_to(box.home).as_posix()), content, zipfile.ZIP_DEFLATED)


def unpack(box, name):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as sample:
        for member in sample.namelist():
            content = sample.read(member)
            box.write(
                f"~/{member}", content.replace(HOME.encode(), bytes(box.home)) if member[-5:] == ".json" else content
            )


def main(target):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder))
        for write in (write_small_files, write_journal, write_ledger, write_snapshot):
            write(box)
        pack(box, target)


if __name__ == "__main__":
    main(sys.argv[1])
