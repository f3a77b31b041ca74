"""A checkout's files never configure git. The only command in these checkouts touches a marker file."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from workbench.files import git
from workbench.profile.document import project_file

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the marker is made by a POSIX command")

ABSENT_COMMIT = "1" * 40


@pytest.fixture
def marker(tmp_path):
    return tmp_path / "marker"


def name_a_command(box, folder, marker):
    """Make git run a command to fetch the commit that HEAD names."""
    for name in ("objects", "refs"):
        box.write(f"{folder}/{name}/keep", "")
    box.write(f"{folder}/HEAD", ABSENT_COMMIT + "\n")
    box.write(
        f"{folder}/config",
        f"[core]\nrepositoryformatversion = 1\nworktree = {box.project}\n[extensions]\npartialClone = origin\n"
        f"[remote.origin]\nurl = {box.project}\npromisor = true\nuploadpack = touch {shlex.quote(str(marker))} && false\n",
    )


def commit(box, text, subject):
    box.write("notes.md", text)
    box.git("add", "notes.md")
    box.git("commit", "-m", subject)


@pytest.mark.parametrize("folder", [".workbench", ".git", "pointed-to"])
def test_a_changed_profile_runs_no_command_that_the_checkout_names(box, marker, folder):
    profile = project_file(box.wb.source.home)
    box.write(profile, "version = 1\n")
    box.wb.settings("profile")
    if folder == "pointed-to":
        shutil.rmtree(box.path(".git"))
        box.write(".git", f"gitdir: {folder}\n")
    name_a_command(box, folder, marker)
    box.write(profile, "version = 1\n[project]\nhelpers_queued = 9\n")
    assert any("from outside" in finding.message for finding in box.wb.source.findings())
    box.wb.snapshot()
    assert not marker.exists()


def test_a_program_called_git_in_the_checkout_is_not_run(box, marker, monkeypatch):
    commit(box, "one", "Start")
    box.write("git", f"#!/bin/sh\ntouch {shlex.quote(str(marker))}\n").chmod(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(box.project)
    assert git.is_tracked(box.path("notes.md"))
    assert not marker.exists()


def test_the_variables_of_a_git_hook_do_not_choose_the_repository(box, monkeypatch):
    commit(box, "one", "Start")
    monkeypatch.setenv("GIT_DIR", str(box.root))
    monkeypatch.setenv("GIT_COMMON_DIR", str(box.root))
    assert git.is_tracked(box.path("notes.md"))


LAYOUTS = {
    "plain": ([], []),
    "packed": ([], ["gc", "-q"]),
    "detached": ([], ["checkout", "--detach"]),
    "branch with folders": ([], ["checkout", "-b", "team/café"]),
    "split index": ([], ["update-index", "--split-index"]),
    "sha256": (["--object-format=sha256"], []),
    "reftable": (["--ref-format=reftable"], []),
    "separate folder": (["--separate-git-dir=../data"], []),
    "worktree": ([], ["worktree", "add", "../other"]),
    "shallow": ([], ["clone", "--depth=1", "--no-local", ".", "../other"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_repository_is_still_read(box, layout):
    options, afterwards = LAYOUTS[layout]
    shutil.rmtree(box.path(".git"))
    try:
        box.git("init", *options)
    except subprocess.CalledProcessError:
        pytest.skip("this git is too old for the layout")
    commit(box, "one", "Start")
    commit(box, "two", "Go on")
    if afterwards:
        box.git(*afterwards)
    top = "../other" if "../other" in afterwards else "."
    assert git.is_tracked(box.path(f"{top}/notes.md"))
    assert not git.is_tracked(box.write(f"{top}/new.md", ""))
    assert git.commit_holding(box.path(f"{top}/notes.md"), "two").subject == "Go on"
    assert git.commit_holding(box.path(f"{top}/notes.md"), "one") is None


def test_ignored_files_are_listed_from_the_folder_asked_about(box):
    box.write(".gitignore", ".env\nbuild/\n*.log\n")
    box.write(".git/info/exclude", "private.md\n")
    for name in ("SKILL.md", ".env", "build/a/b", "new/.env", "new/kept", "private.md", "tracked.log"):
        box.write(f"skill/{name}", "")
    box.git("add", "--force", "skill/tracked.log")
    assert git.ignored_in(box.path("skill")) == [".env", "build", "new/.env", "private.md"]
    assert git.ignored_in(box.path("skill/build")) == []
    assert git.ignored_in(box.path("skill/build/a")) == []
    assert git.ignored_in(box.home) == []
