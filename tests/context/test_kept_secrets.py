import pytest

from tests.context.test_skills import skill
from tests.sandbox import CLAUDE
from workbench import vault

SECRET = "dummy-hunter2-value"
FILES = {
    ".env": f"# é\r\nA={SECRET}\r\nB='{SECRET}2'\r\n",
    "conf/.env.local": f"A={SECRET}\n",
    ".mcp.json": f'{{"db": {{"env": {{"API_KEY": "{SECRET}"}}}}}}',
    "package.json": '{"dependencies": {"jsonwebtoken": "^9.0.0", "cookie": "0.7.1"}}',
    "run.py": 'api_key = "YOUR_KEY_HERE"\n',
    "SKILL.md": skill("pdf"),
}


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_removed_folders_secrets_wait_in_the_vault(box, is_kept):
    box.write(CLAUDE, {})
    files = {box.write(f"~/.claude/skills/pdf/{name}", text): text for name, text in FILES.items()}
    env = next(iter(files))
    env.chmod(0o400)
    change = box.wb.remove_skill("pdf")
    assert sum("no secure keyring" in note for note in change.notes) == 3
    change.apply()
    assert SECRET.encode() not in box.stored()
    if not is_kept:
        vault._memory.clear()  # noqa: SLF001 - as after a restart
    assert len(box.wb.undo().notes) == (0 if is_kept else 3)
    emptied = {env: "# é\r\nA=\r\nB=\r\n"}
    expected = files if is_kept else {file: text.replace(SECRET, "") for file, text in files.items()} | emptied
    assert {file: box.read(file) for file in files} == expected
    assert env.stat().st_mode & 0o777 == 0o400
