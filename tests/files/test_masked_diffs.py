import json
from pathlib import Path

import pytest

from workbench.files.document import Document
from workbench.files.masked_diff import CHANGED
from workbench.files.masking import MASK, document_secrets
from workbench.files.workspace import Rewrite


def diff(before, after, syntax="json"):
    documents = (Document("f", json.dumps(v, indent=1) if syntax == "json" else v, syntax) for v in (before, after))
    return Rewrite(Path("f"), *documents).diff()


def test_a_secret_that_took_anothers_place_is_marked():
    shown = diff({"env": {"A": "dummy-one", "B": "dummy-same"}}, {"env": {"A": "dummy-two", "B": "dummy-same"}})
    assert f'-  "A": "{MASK}",\n+  "A": "{CHANGED}",\n   "B": "{MASK}"\n' in shown
    assert "dummy" not in shown


def test_only_the_changed_one_of_two_secrets_on_a_line_is_marked():
    shown = diff({"run": "A_TOKEN=dummy1 B_TOKEN=dummy2 x"}, {"run": "A_TOKEN=dummy1 B_TOKEN=dummy3 y"})
    assert f'+ "run": "A_TOKEN={MASK} B_TOKEN={CHANGED} y"' in shown


def test_a_secret_is_not_marked_when_it_is_new_or_only_gains_a_comma():
    shown = diff({"env": {"A": "dummy-one"}}, {"env": {"A": "dummy-one", "B": "dummy-two"}})
    assert shown.count(MASK) == 3
    assert CHANGED not in shown


@pytest.mark.parametrize(
    ("template", "syntax"),
    [
        ("[s.env]\nA = '''\n{}'''\n", "toml"),
        ("# -----BEGIN PRIVATE KEY-----\n{}# -----END PRIVATE KEY-----\n", "toml"),
        ("-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n", "text"),
    ],
)
def test_a_secret_that_starts_above_the_printed_lines_stays_hidden(template, syntax):
    lines = [f"dummy{number}\n" for number in range(20)]
    shown = diff(template.format("".join(lines)), template.format("".join(lines).replace("y10", "y-")), syntax)
    assert "dummy" not in shown
    assert shown.count(CHANGED) == 1


def test_a_stretch_gives_the_secrets_that_the_whole_text_has_there():
    server = {"args": ["-x", "--token", "dummy1", "y"], "env": {"A": "dummy2"}, "url": "https://a:dummy3@b"}
    for indent in (None, 1):
        document = Document("f", json.dumps({"one": server, "two": server}, indent=indent), "json")
        whole = document_secrets(document)
        assert len(whole) == 6
        for start in range(len(document.text) - 2):
            expected = [(first, last) for first, last in whole if first <= start + 2 and start <= last]
            assert document_secrets(document, within=[(start, start + 2)]) == expected
