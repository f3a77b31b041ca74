"""Whole folders and links go through the same review, journal and undo as text."""

import os

import pytest

from tests.sandbox import CLAUDE, declare
from workbench import ConflictError, FileError
from workbench.core.change import SetValue
from workbench.files.swaps import File, Folder, Link
from workbench.spend.service import SpendService

SKILL = "~/.agents/skills/review"
NEW = Folder({"SKILL.md": File(b"new"), "bin/run": File(b"\xff\x00", executable=True)})


@pytest.fixture
def putting(box, monkeypatch):
    """Gives a Change that puts each content at its path."""

    def change(contents, *requests):
        def stage_put(_, staging):
            for name, content in contents.items():
                staging.put(box.path(name), content)
            return "Put"

        return box.wb.change([*requests, declare(monkeypatch, SpendService, stage_put).request()])

    return change


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_folder_is_listed_written_and_undone(box, putting):
    change = putting({SKILL: NEW})
    assert "+bin/run (2 bytes" in change.diff
    change.apply()
    assert tree(box.path(SKILL)) == {"SKILL.md": b"new", "bin/run": b"\xff\x00"}
    assert os.access(box.path(f"{SKILL}/bin/run"), os.X_OK)
    assert not putting({SKILL: NEW})
    box.wb.undo()
    assert not box.path("~/.agents").exists()


@pytest.mark.parametrize("content", [None, NEW, Link("../elsewhere")])
def test_what_was_replaced_comes_back(box, putting, content):
    box.write(f"{SKILL}/SKILL.md", "old").with_name("link").symlink_to("SKILL.md")
    putting({SKILL: content}).apply()
    assert not box.path(f"{SKILL}/link").exists()
    box.wb.undo()
    assert (tree(box.path(SKILL)), box.path(f"{SKILL}/link").is_symlink()) == (
        {"SKILL.md": b"old", "link": b"old"},
        True,
    )
    assert [each.name for each in box.path(SKILL).parent.iterdir()] == ["review"]


def test_removing_a_link_leaves_its_target(box, putting):
    target = box.write("~/dotfiles/review/SKILL.md", "mine")
    box.path(SKILL).parent.mkdir(parents=True)
    box.path(SKILL).symlink_to(target.parent)
    putting({SKILL: None}).apply()
    assert (box.path(SKILL).is_symlink(), target.read_text()) == (False, "mine")


def test_undo_never_deletes_later_edits(box, putting):
    putting({SKILL: NEW}).apply()
    box.write(f"{SKILL}/notes.md", "mine")
    with pytest.raises(ConflictError, match="changed again"):
        box.wb.undo()


def test_a_failure_rolls_back_text_and_folders_alike(box, putting):
    box.write(CLAUDE, {"model": "a"})
    box.write("~/blocked", "a file where a folder should be")
    with pytest.raises(FileError, match="cannot be replaced"):
        putting({SKILL: NEW, "~/blocked/skill": NEW}, SetValue("claude-code", "model", "b")).apply()
    assert (box.json(CLAUDE), box.path(SKILL).exists()) == ({"model": "a"}, False)


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", "..\\x", "C:x", ""])
def test_a_folder_cannot_name_a_path_outside_itself(name):
    with pytest.raises(FileError, match="not a path inside"):
        Folder({name: File(b"")})


def test_a_repositorys_link_cannot_steer_a_folder_out_of_it(box, putting):
    box.path(".agents").symlink_to(box.home)
    with pytest.raises(FileError, match="links out of the project"):
        putting({".agents/skills/review": NEW})


@pytest.mark.parametrize("now", [b"A=first-secret\n", b"A=first-secret\nB=second-secret\n"])
def test_undo_never_empties_secrets_that_are_still_there(box, putting, now):
    box.write(f"{SKILL}/.env", "A=first-secret\n").with_name("old.md").write_text("old")
    putting({SKILL: Folder({".env": File(now), "SKILL.md": File(b"new")})}).apply()
    box.wb.forget_replaced()
    assert len(box.wb.undo().notes) == now.count(b"B=")
    assert tree(box.path(SKILL)) == {".env": now, "old.md": b"old"}
