"""Seeded damage to real-looking files. FUZZ_ROUNDS makes the run longer."""

import json
import os
import random
import tomllib
from contextlib import suppress

import pytest
from msgspec import UNSET

from tests.files.plain_data import canonical, hujson, model_edit, without_empty_tables
from tests.sandbox import CLAUDE, ZED
from workbench import FileError, WorkbenchError
from workbench.files import document as editing
from workbench.files.document import Document
from workbench.files.masking import mask_document, unmask_text

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1500"))
SEEDS = {
    "json": [
        '// top\n{\n  "a": {"b": [1, "x", {"c": null},], /* why */ "c": "\\u00e9\\n"},\r\n\t"b": -1.5e3, // end\n}\n',
        '{"a":{"b":{"c":true}},"b":[],"c":{},"env":{"TOKEN":"dummy123"}}',
    ],
    "toml": [
        '# top\nb = [\n  1, # one\n  "x",\n]\nc.a = { b = \'y\', c = [] }\n\n[a]\nb = """\n[no]\n"""\n\n[a.c] # why\nb = 1.5',
        '[[b]]\na = 1\r\n[b.c]\n"a" = true\n[[b]]\n[env]\nTOKEN = "dummy123"\n[a.b.c]\n',
    ],
}
PIECES = [
    *"{}[],:=.\"'\\#/*\n\r\t 0a-\0\ufeff\u2028\xa0",
    "//",
    "/*",
    "*/",
    '"""',
    "[[",
    "]]",
    '"a"',
    "null",
    "9" * 5000 + "x",
]
VALUES = [UNSET, UNSET, 1, "é\n", [], [1, "x"], {}, {"c": {"a": 1}}, [{"a": 1}, {"a": 2}]]


def damaged(text, chance):
    for _ in range(chance.randint(0, 3)):
        at, other = (chance.randrange(len(text) + 1) for _ in range(2))
        piece = chance.choice(["", chance.choice(PIECES), text[other : other + chance.randint(1, 20)]])
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 5]) :]
    return text


def second_opinion(document):
    """None for what only the newer TOML, or only agents' looser JSON, allows."""
    with suppress(ValueError, AssertionError, IndexError):
        text = document.text.removeprefix("\ufeff")
        return tomllib.loads(text) if document.syntax == "toml" else hujson(text)
    return None


@pytest.mark.parametrize("in_one_step", [False, True])
@pytest.mark.parametrize("syntax", SEEDS)
def test_a_damaged_file_is_edited_rightly_or_refused_clearly(monkeypatch, syntax, in_one_step):
    if in_one_step:
        monkeypatch.setattr(editing, "_FEW_STEPS", 1)
        monkeypatch.setattr(editing, "_MOST_CHARACTERS_READ", 0)
    chance, compared = random.Random(in_one_step), 0
    for _ in range(ROUNDS):
        document = Document("f", damaged(chance.choice(SEEDS[syntax]), chance), syntax)
        assert unmask_text(mask_document(document, numbered=True), document) == document.text
        path, value = tuple(chance.choices("abc", k=chance.randint(1, 3))), chance.choice(VALUES)
        try:
            edited = document.with_value(path, value)
        except FileError:
            continue
        expected = second_opinion(document)
        if expected is not None and model_edit(expected, path, value):
            found = second_opinion(edited)
            if syntax == "toml":
                expected, found = map(without_empty_tables, json.loads(json.dumps([expected, found], default=str)))
            assert canonical(found) == canonical(expected), (document.text, path, value)
            compared += 1
    assert compared > ROUNDS / 10


def test_any_call_against_any_rule_gets_a_verdict_or_a_clear_refusal(box):
    chance, wb = random.Random(0), box.wb
    pieces = [*"ab /.~*?[]()!^$&|;<>'\"`\\{}#=\né-", "**", "$(", ":*", "rm ", "cat ", "timeout 1 ", "//", "\ud800"]
    tools = [("claude-code", each) for each in ("Bash", "Read", "Edit", "WebFetch")]
    tools += [("zed", "terminal"), ("zed", "move_path"), ("zidane", "shell")]

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(1, 8)))

    answers = set()
    for _ in range(ROUNDS // 20):
        patterns = [text().replace("\ud800", "") for _ in range(4)]
        rules = [f"{tool}({each})" for tool in ("Bash", "Read", "Edit") for each in patterns]
        box.write(
            CLAUDE, {"permissions": {"allow": rules[::2], "deny": rules[1::2], "additionalDirectories": patterns}}
        )
        box.write(
            ZED, {"agent": {"tool_permissions": {"tools": {"terminal": {"always_allow": [{"pattern": patterns[0]}]}}}}}
        )
        for agent, tool in tools:
            with suppress(WorkbenchError):
                answers.add(wb.verdict(agent, text(), tool).verdict)
    assert answers == {"allow", "ask", "deny"}
