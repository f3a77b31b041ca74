"""Changes that replaced secrets are undone from every version of the journal."""

import pytest

from tests.sandbox import CLAUDE
from tests.stored.make_sample import unpack
from tests.stored.make_undo_sample import FILES, SETTINGS


def skill_files(box):
    return {name: box.read(f"~/.claude/skills/tidy/{name}") for name in FILES}


@pytest.mark.parametrize("version", [1, 2])
def test_secrets_come_back_through_the_keyring(box, secure_keyring, version):
    unpack(box, f"journal-{version}.zip")
    secure_keyring.items = {(service, name): secret for service, name, secret in box.json("~/keyring.json")}
    assert box.unsealed().undo().notes == box.unsealed().undo().notes == []
    assert (skill_files(box), box.read(CLAUDE), secure_keyring.items) == (FILES, SETTINGS, {})


def test_version_1_without_a_keyring_gives_back_all_that_it_kept(box):
    unpack(box, "journal-1.zip")
    assert box.wb.history().expired.tolist() == [False, True]
    assert ".env" in box.wb.undo().notes[0]
    assert skill_files(box) == FILES | {".env": "PORT=\nTOKEN=\n"}
