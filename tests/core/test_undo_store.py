"""Undo works with or without a keyring and after a restart, and secrets are kept no longer than was said."""

import stat
from datetime import UTC, datetime

import keyring
import pytest
from keyring.backends import fail

from tests.core.aging import DATA, let_days_pass
from tests.plugins.kits import make
from tests.sandbox import CLAUDE, CODEX
from tests.skills.making import skill
from tests.widgets.driving import click, shown
from workbench import ConflictError, WorkbenchError
from workbench.cli import main
from workbench.core.change import SetValue
from workbench_widgets import HistoryPage

SECRET = "dummy-hunter2-value"
WITH_SECRETS = {
    ".env": f"# é\r\nPORT=8080\r\nA={SECRET}\r\n",
    "conf/.env.local": f"A={SECRET}\n",
    ".envrc": f"export A={SECRET}\n",
    ".npmrc": f"//registry.example/:_authToken={SECRET}\n",
    ".mcp.json": f'{{"db": {{"env": {{"API_KEY": "{SECRET}"}}}}}}',
    "config.yaml": f"db:\n  password: {SECRET}\n",
    "id_ed25519": SECRET,
    "client.p12": b"\xff\x00" + SECRET.encode(),
}
WITHOUT_SECRETS = {
    "package.json": '{"dependencies": {"jsonwebtoken": "^9.0.0", "cookie": "0.7.1"}}',
    "run.py": 'api_key = "YOUR_KEY_HERE"\n',
    "SKILL.md": skill("pdf"),
}


def tree(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): (file.read_bytes(), file.stat().st_mode) for file in files}


@pytest.fixture
def folder(box):
    box.write(CLAUDE, {})
    for name, content in (WITH_SECRETS | WITHOUT_SECRETS).items():
        box.write(f"~/.claude/skills/pdf/{name}", content)
    box.path("~/.claude/skills/pdf/.env").chmod(0o400)
    return box.path("~/.claude/skills/pdf")


def replace_token(box, wb=None):
    """Two changes, of which the later replaces a secret. Gives the file as it was between them."""
    box.write(CLAUDE, {"env": {"TOKEN": SECRET}})
    box.wb.set("codex", "model", "earlier").apply()
    between = box.read(CLAUDE)
    (wb or box.wb).set("claude-code", "env.TOKEN", "second-secret").apply()
    return between


def test_a_removed_server_comes_back_in_another_process_without_a_keyring(box):
    text = '[mcp_servers.files]\ncommand = "x"\nenv = { ROOT = "/srv/data", TOKEN = "dummy-token" }\n'
    box.write(CODEX, text)
    removal = box.wb.remove_server("codex", "files")
    assert any("private undo store" in note and "30 days" in note for note in removal.notes)
    removal.apply()
    held = [box.path(f"{DATA}/undo"), *box.path(f"{DATA}/undo").iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in held] == [0o700, 0o600]

    box.command("undo")
    assert box.read(CODEX) == text
    assert not any(held[0].iterdir())


def test_a_change_of_no_secret_says_nothing_of_the_keyring(box):
    box.write(CLAUDE, {"model": "a", "env": {"TOKEN": SECRET}})
    assert box.wb.set("claude-code", "model", "b").apply().notes == []
    assert not box.wb.history().holds_secrets.any()


def test_installed_skills_and_plugins_hold_no_secret_and_come_back(box, restart):
    box.write(CLAUDE, {})
    box.write("~/source/skills/a/SKILL.md", skill("a"))
    box.git("init", "-q", box.path("~/source"))
    box.git("-C", box.path("~/source"), "add", ".")
    box.git("-C", box.path("~/source"), "commit", "-m", "One")
    box.wb.install_skills(box.path("~/source").as_uri()).apply()
    box.wb.install_plugins("claude-code", make(box, "claude-code")).apply()
    before = tree(box.path("~/.claude")) | tree(box.path("~/.agents"))

    notes = [*box.wb.remove_skill("a").apply().notes, *box.wb.remove_plugin("claude-code", "kit").apply().notes]
    assert [note for note in notes if "keyring" in note] == []
    restart()
    assert box.wb.undo().notes == box.wb.undo().notes == []
    assert tree(box.path("~/.claude")) | tree(box.path("~/.agents")) == before


def test_a_removed_folder_comes_back_whole_without_a_keyring(box, folder, restart):
    before = tree(folder)
    (note,) = [note for note in box.wb.remove_skill("pdf").apply().notes if "keyring" in note]
    assert {name for name in before if f"pdf/{name}" in note} == {*WITH_SECRETS}
    restart()
    assert (box.wb.undo().notes, tree(folder)) == ([], before)


def test_with_a_keyring_nothing_of_a_removed_folder_stays_in_clear(box, folder, secure_keyring, restart):
    box.write(f"{folder}/notes.txt", f"Nothing marks {SECRET} as one.")
    before = tree(folder)
    assert not any("keyring" in note for note in box.unsealed().remove_skill("pdf").apply().notes)
    assert SECRET.encode() not in box.stored()
    assert not box.path(f"{DATA}/undo").exists()
    restart()
    box.unsealed().undo()
    assert (tree(folder), secure_keyring.items) == (before, {})


def test_a_damaged_copy_is_refused_before_anything_is_written(box, folder):
    box.wb.remove_skill("pdf").apply()
    next(box.path(DATA).rglob("config.yaml")).write_text("damaged")
    with pytest.raises(ConflictError, match=r"config\.yaml cannot be put back"):
        box.wb.undo()
    assert (folder.exists(), box.wb.history().state.tolist()) == (False, ["applied"])


def test_a_keyring_out_of_reach_is_not_taken_for_an_expired_secret(box, secure_keyring):
    between = replace_token(box, box.unsealed())
    keyring.set_keyring(fail.Keyring())
    with pytest.raises(WorkbenchError, match="keyring, which cannot be reached"):
        box.unsealed().undo()
    keyring.set_keyring(secure_keyring)
    box.unsealed().undo()
    assert box.read(CLAUDE) == between


def test_secrets_last_thirty_days_and_then_block_no_earlier_undo(box):
    replace_token(box)
    assert (box.wb.history().kept_until[0] - datetime.now(UTC)).days == 29
    let_days_pass(box, 29)
    assert box.wb.undo_change().plan.title.endswith("env.TOKEN")

    let_days_pass(box, 1)
    box.wb.findings()
    assert not any(box.path(f"{DATA}/undo").iterdir())
    assert box.wb.history().expired.tolist() == [True, False]
    assert "no longer kept" in box.wb.undo_change().apply().notes[0]
    assert (box.path(CODEX).exists(), box.json(CLAUDE)) == (False, {"env": {"TOKEN": "second-secret"}})


def test_a_folder_outlives_its_expired_secrets(box, folder):
    box.wb.remove_skill("pdf").apply()
    let_days_pass(box, 31)
    assert len(box.wb.undo().notes) == len(WITH_SECRETS)
    assert {*tree(folder)} == {*WITHOUT_SECRETS}


def test_a_moved_secret_that_was_forgotten_keeps_its_only_copy(box):
    box.write(CLAUDE, {"env": {"TOKEN": SECRET}})
    move = [SetValue("claude-code", "env.TOKEN"), SetValue("codex", "shell_environment_policy.set.TOKEN", SECRET)]
    box.wb.change(move).apply()
    box.wb.forget_replaced()
    with pytest.raises(WorkbenchError, match="no longer kept"):
        box.wb.undo()
    assert SECRET in box.read(CODEX)


def test_the_command_asks_before_it_forgets(box, secure_keyring, capsys):
    replace_token(box)
    where = ["--home", str(box.home)]
    assert (main(["forget", "--dry-run", *where]), main(["forget", *where])) == (0, 1)
    assert "--yes" in capsys.readouterr().err
    assert box.wb.history().holds_secrets.tolist() == [True, False]
    assert main(["forget", "--yes", *where]) == 0
    assert box.wb.history().holds_secrets.tolist() == [False, False]
    assert not any(box.path(f"{DATA}/undo").iterdir())


def test_the_page_asks_before_it_forgets(box, secure_keyring):
    replace_token(box, box.unsealed())
    page = HistoryPage(box.unsealed())
    view = page._view  # noqa: SLF001
    click(view, "Forget")
    assert secure_keyring.items
    click(view, "Forget for good")
    assert not secure_keyring.items
    assert ("cannot be undone" in shown(view), view.html.count('data-action="undo"')) == (True, 1)
