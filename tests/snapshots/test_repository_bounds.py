"""A snapshot is the same whatever lies at the end of a repository's links, imports and globs."""

import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

import msgspec
import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, OPENCODE, ZED, ZIDANE
from workbench import Workbench

PRIVATE = "plumtree"
SKILL = f"---\nname: {PRIVATE}\ndescription: About it.\n---\nSteps."
SERVERS = {PRIVATE: {"command": "run", "env": {f"{PRIVATE}_KEY": "1"}}}
SETTINGS = {"model": PRIVATE, "mcpServers": SERVERS, "context_servers": SERVERS, "cleanupPeriodDays": 77}
OUTSIDE = {
    "pin.md": "1234",
    "MEMORY.md": "1234",
    "settings.json": SETTINGS,
    "opencode.json": {"model": f"a/{PRIVATE}", "mcp": {PRIVATE: {"type": "local", "command": ["run"]}}},
    "config.toml": f'model = "{PRIVATE}"\n[mcp_servers.{PRIVATE}]\ncommand = "run"\n',
    "profile.toml": f'version = 1\n[agent]\ndefault_model = "a/{PRIVATE}"\n',
    "broken.rules": "(",
    f"{PRIVATE}.md": SKILL,
    f"{PRIVATE}.mdc": SKILL,
    f"{PRIVATE}/SKILL.md": SKILL,
    f"{PRIVATE}/package.json": {"name": PRIVATE, "main": "absent.js"},
    f"skills/{PRIVATE}/SKILL.md": SKILL,
    ".claude/settings.local.json": SETTINGS,
}
LINKS = {
    "instructions": dict.fromkeys(
        ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "SYSTEM.md", ".rules", "src/AGENTS.md", ".claude/rules/a.md"], "pin.md"
    ),
    "settings": dict.fromkeys(
        [".claude/settings.json", ".claude/settings.local.json", ".gemini/settings.json", ".zed/settings.json"],
        "settings.json",
    )
    | {"opencode.json": "opencode.json", ".codex/config.toml": "config.toml"},
    "servers": dict.fromkeys(
        [".mcp.json", ".cursor/mcp.json", ".agents/mcp.json", ".zidane/mcp.json"], "settings.json"
    ),
    "the profile": {".workbench/profile.toml": "profile.toml"},
    "one skill or plugin": {
        ".claude/skills/one/SKILL.md": f"{PRIVATE}/SKILL.md",
        ".agents/skills/one": PRIVATE,
        ".agents/plugins/one": PRIVATE,
    },
    "an agent's folder": dict.fromkeys(
        [".claude", ".codex", ".gemini", ".opencode", ".agents", ".zidane", ".workbench", ".ruler"], "."
    ),
    "skills": dict.fromkeys([".claude/skills", ".agents/skills", ".github/skills", ".agents/plugins"], "."),
    "rules and commands": dict.fromkeys(
        [".claude/commands", ".claude/agents", ".claude/rules", ".cursor/rules", ".codex/rules"], "."
    ),
}
MENTIONS = {
    "an import from home": {"CLAUDE.md": "@~/notes/pin.md"},
    "an import upwards": {"CLAUDE.md": "@../../notes/pin.md", "GEMINI.md": "@../../notes/pin.md"},
    "an import by an import": {"CLAUDE.md": "@docs/a.md", "docs/a.md": "@~/notes/pin.md"},
    "a memory folder": {".claude/settings.json": {"autoMemoryDirectory": "~/notes"}},
    "a glob from home": {"opencode.json": {"instructions": ["~/notes/*.md"]}},
    "a glob upwards": {"opencode.json": {"instructions": ["../../notes/**/*.md"]}},
    "a skills folder": {"opencode.json": {"skills": {"paths": ["~/notes", "../../notes"]}}},
    "a plugin": {"opencode.json": {"plugin": [f"../../notes/{PRIVATE}"]}},
    "a file's text": {"opencode.json": {"mcp": {"one": {"type": "local", "command": ["a", "{file:~/notes/pin.md}"]}}}},
    "a system prompt": {".codex/config.toml": 'model_instructions_file = "~/notes/pin.md"'},
    "a fallback name": {".codex/config.toml": 'project_doc_fallback_filenames = ["../../notes/pin.md"]'},
    "a context name": {".gemini/settings.json": {"context": {"fileName": ["../notes/pin.md"]}}},
    "another repository": {".git": "gitdir: ../../notes/.git/worktrees/shop"},
}


@pytest.fixture
def everyone(box):
    """Every agent is there, and trusts the project."""
    for name in (CLAUDE, GEMINI, OPENCODE, ZED, ZIDANE, "~/.cursor/mcp.json", "~/.copilot/settings.json"):
        box.write(name, {})
    box.write(CODEX, f'[projects."{box.project.as_posix()}"]\ntrust_level = "trusted"\n')
    box.write("~/.gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})
    box.write("~/.claude.json", {"projects": {box.project.as_posix(): {"hasTrustDialogAccepted": True}}})
    return box


def documents(wb):
    with zipfile.ZipFile(io.BytesIO(wb.snapshot(tz="UTC").content)) as archive:
        settings, inventory = (json.loads(archive.read(name)) for name in ("settings.json", "inventory.json"))
    return settings | inventory


def assert_nothing_comes_from_outside(box):
    before = documents(box.wb)
    for name, content in OUTSIDE.items():
        box.write(f"~/notes/{name}", content)
    # Looking first, as a user would, must not leave a copy that a snapshot then takes.
    box.wb.findings()
    assert documents(box.wb) == before


@pytest.mark.parametrize("kind", LINKS)
def test_a_link_brings_in_nothing(everyone, kind):
    for link, target in LINKS[kind].items():
        everyone.path(link).parent.mkdir(parents=True, exist_ok=True)
        everyone.path(link).symlink_to(everyone.path(f"~/notes/{target}"))
    assert_nothing_comes_from_outside(everyone)


@pytest.mark.parametrize("mention", MENTIONS)
def test_a_mention_brings_in_nothing(everyone, mention):
    if ".git" in MENTIONS[mention]:
        shutil.rmtree(everyone.path(".git"))
    for name, content in MENTIONS[mention].items():
        everyone.write(name, content)
    assert_nothing_comes_from_outside(everyone)


def test_drift_in_another_repository_brings_in_nothing(everyone):
    other = everyone.path("~/work/other")
    everyone.write("~/.claude.json", {"projects": {other.as_posix(): {}}})
    everyone.wb.set("profile", "agent.default_model", "anthropic/claude-haiku-4-5").apply()
    (other / ".claude").mkdir(parents=True)
    (other / ".claude/settings.json").symlink_to(everyone.path("~/notes/settings.json"))
    assert_nothing_comes_from_outside(everyone)


def test_a_link_that_is_left_out_is_named_and_still_shows_live(everyone):
    everyone.path(".mcp.json").symlink_to(everyone.write("~/notes/mcp.json", {"mcpServers": SERVERS}))
    wb = everyone.wb
    opened = Workbench.open(wb.snapshot())
    (finding,) = (found for found in opened.source.findings() if "leads out" in found.message)
    assert (finding.file, "…" in finding.message) == ("shop/.mcp.json", False)
    assert PRIVATE not in opened.report_text()
    assert PRIVATE in wb.mcp_servers().name.tolist()


@pytest.mark.parametrize("folder", [".", "~/.claude"])
def test_your_own_links_and_imports_and_those_within_a_repository_are_kept(everyone, folder):
    everyone.write("~/.claude/CLAUDE.md", "@~/notes/style.md")
    everyone.write("~/notes/style.md", "Be brief.")
    everyone.write(OPENCODE, {"instructions": ["~/notes/*.md"], "skills": {"paths": ["~/notes"]}})
    everyone.path("~/.claude/skills").symlink_to(everyone.write("~/notes/one/SKILL.md", SKILL).parents[1])
    everyone.path("CLAUDE.md").symlink_to(everyone.write("docs/AGENTS.md", "@more.md"))
    everyone.write("docs/more.md", "More.")
    wb = everyone.at(folder)
    opened = Workbench.open(wb.snapshot())
    for table, columns in {"instructions": ["agent", "bytes", "loaded"], "skills": ["agent", "name", "state"]}.items():
        assert getattr(opened, table)()[columns].equals(getattr(wb, table)()[columns])
    assert 9 in opened.instructions("claude-code").bytes.tolist()


def test_a_real_worktree_has_its_repositorys_settings(everyone):
    everyone.git("commit", "--allow-empty", "-m", "Start")
    everyone.git("worktree", "add", "../branch")
    assert everyone.at("../branch").source.home.main_repository == everyone.project


def test_no_plain_hash_gets_in(everyone):
    everyone.write("CLAUDE.md", "1234")
    everyone.wb.watch(CLAUDE)
    (record,) = everyone.path("~/.local/share/agent-workbench/approved").glob("*.json")
    record.write_text("damaged")
    held = str(documents(everyone.wb))
    assert "approved/name-" in held
    assert record.stem not in held
    assert hashlib.sha256(b"1234").hexdigest()[:8] not in held


def instruction_changes(before, after):
    changes = Workbench.open(after).compare(before).inventory
    return {*changes[changes.kind == "instructions"].change}


def test_an_edit_of_the_same_size_shows_only_under_one_key(everyone):
    everyone.write("CLAUDE.md", "1234")
    first = everyone.wb.snapshot()
    assert instruction_changes(first, everyone.wb.snapshot()) == set()
    everyone.write("CLAUDE.md", "4321")
    assert instruction_changes(first, everyone.wb.snapshot()) == {"changed"}
    everyone.path("~/.local/share/agent-workbench/snapshots/key-v1").unlink()
    assert instruction_changes(first, everyone.wb.snapshot()) == {"cannot be compared"}


def with_digests(snapshot, digest):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(snapshot)) as old, zipfile.ZipFile(copy, "w") as new:
        inventory = json.loads(old.read("inventory.json"))
        for part in inventory["instructions"]:
            part["sha256"] = digest
        for name in old.namelist():
            new.writestr(name, msgspec.json.encode(inventory) if name == "inventory.json" else old.read(name))
    return copy.getvalue()


def test_a_released_snapshot_with_plain_hashes_still_compares():
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/first.zip") as sample:
        released = sample.read("ann.snapshot")
    assert instruction_changes(released, released) == set()
    assert instruction_changes(released, with_digests(released, "0" * 64)) == {"changed"}
    assert instruction_changes(released, with_digests(released, "(withheld, 0123abcd)")) == {"cannot be compared"}
