"""On generated trees of marked files, we call loaded what the real programs send, in their order."""

import json
import random
import re

import pytest

from tests.conformance.mock_server import Mock
from tests.conformance.prompting import PROMPTS, connect

_OWN = (
    *("~/.claude/CLAUDE.md", "~/.claude/rules/a.md", "~/.codex/AGENTS.md", "~/.codex/AGENTS.override.md"),
    *("~/.gemini/GEMINI.md", "~/.gemini/AGENTS.md", "~/.config/opencode/AGENTS.md", "~/.agents/AGENTS.md"),
)
_FOLDERS = ("~/work/", "", "src/", "src/cart/", "docs/")
_NAMES = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "CONTEXT.md", "TEAM.md"),
    *(".claude/CLAUDE.md", ".claude/rules/b.md", ".claude/rules/deep/a.md"),
)
_MARK = re.compile(r"MARK(\d+)X")


def grow_tree(box, chance):
    density, numbers = chance.choice([0.15, 0.3, 0.6]), iter(range(10_000))

    def write(file, depth):
        lines = [f"MARK{next(numbers)}X"]
        if "rules" in file.parts and not depth and chance.random() < 0.3:
            lines.insert(0, "---\npaths: ['*.ts']\n---")
        if depth < 7 and chance.random() < (0.8 if depth else 0.25):
            name = f"imported{next(numbers)}.txt"
            lines.append(chance.choice(["@./{}", "See @{} too", "@./{}", "@{}", "`@{}`"]).format(name))
            write(file.with_name(name), depth + 1)
        box.write(file, "\n".join(lines) + "\n")

    for name in (*_OWN, *(folder + name for folder in _FOLDERS for name in _NAMES)):
        if chance.random() < density:
            write(box.path(name), 0)
    write(box.path("AGENTS.md"), 0)
    write(box.path("GEMINI.md"), 0)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("agent", PROMPTS)
def test_the_loaded_files_and_their_order(box, real, agent, seed):
    chance = random.Random(seed)
    grow_tree(box, chance)
    folder = chance.choice([".", "src", "src/cart"])
    with Mock() as mock:
        connect(box, real, mock, chance)
        parts = real.workbench(folder).instructions(agent, cost=False)
        done = real.run(agent, *PROMPTS[agent], folder=folder)
    assert mock.requests, done.stderr
    sent = max((_MARK.findall(_in_reading_order(request["body"])) for request in mock.requests), key=len)
    files = {_MARK.search(text)[1]: str(file) for file in box.home.rglob("*") if (text := _marked(file))}
    assert [*parts[parts.loaded & parts.path.isin(files.values())].path] == [files[mark] for mark in sent]


def _in_reading_order(body):
    """A model reads the system prompt first, wherever the request has it."""
    return json.dumps(sorted(body.items(), key=lambda field: not field[0].startswith(("system", "instructions"))))


def _marked(file):
    is_ours = file.name.startswith("imported") or file.name in {"a.md", "b.md", *_NAMES}
    return is_ours and file.is_file() and _MARK.search(text := file.read_text()) and text
