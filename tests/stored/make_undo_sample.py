"""Write a sample journal whose changes replaced secrets: `python -m tests.stored.make_undo_sample NAME.zip`.

It holds what went to the keyring as well. Add a sample for each new version of the journal; never write one again.
"""

import json
import sys
import tempfile
from pathlib import Path

import keyring

from tests.memory_keyring import MemoryKeyring
from tests.sandbox import CLAUDE, Sandbox
from tests.stored.make_sample import SKILL, pack
from workbench.files import vault

SETTINGS = '{\n  "env": {"TOKEN": "dummy-first-token"}\n}\n'
FILES = SKILL | {".env": "PORT=8080\nTOKEN=dummy-skill-token\n"}


def main(target):
    backend = MemoryKeyring()
    keyring.set_keyring(backend)
    vault.SECURE_BACKENDS = {MemoryKeyring.__module__}
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder))
        box.write(CLAUDE, SETTINGS)
        for name, text in FILES.items():
            box.write(f"~/.claude/skills/tidy/{name}", text)
        box.unsealed().set("claude-code", "env.TOKEN", "dummy-second-token").apply()
        box.unsealed().remove_skill("tidy").apply()
        box.write("~/keyring.json", json.dumps([[*name, secret] for name, secret in backend.items.items()]))
        pack(box, target)


if __name__ == "__main__":
    main(sys.argv[1])
