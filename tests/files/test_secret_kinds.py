import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import planted
from workbench.files.document import Document
from workbench.files.masking import MASK, holds_secret, mask, mask_document, unmask, unmask_text

S = planted.S
DIGEST = "0123456789abcdef0123456789abcdef01234567"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"Bash(mysql -u root -p{S}:*)", "Bash(mysql -u root -p•:*)"),
        (f"sshpass -p {S} ssh -p 2222 db", "sshpass -p • ssh -p 2222 db"),
        (f"TOKEN={S};rm -rf build", "TOKEN=•;rm -rf build"),
        (f"TOKEN={S}&&./install.sh now", "TOKEN=•&&./install.sh now"),
        (f"curl -H 'Authorization: ApiKey {S}' example.com", "curl -H 'Authorization: ApiKey •' example.com"),
        (f"https://x-access-token:{S}@github.com/a/b.git@v1", "https://x-access-token:•@github.com/a/b.git@v1"),
        (f"https://example.com/?token={S}&page=2", "https://example.com/?token=•&page=2"),
        (f"https://hooks.slack.com/services/T0/B0/{S}", "https://hooks.slack.com/services/•"),
        (f'{{"run": "cd a\\nmysql -p{S}\\nls"}}', '{"run": "cd a\\nmysql -p•\\nls"}'),
        (f'A_KEY="{S}\n{S}"\nB=1', 'A_KEY="•"\nB=1'),
    ],
)
def test_what_stands_around_a_secret_stays_readable(text, shown):
    assert mask(text) == shown.replace("•", MASK)


@pytest.mark.parametrize("value", [*planted.LINES, *planted.COMMANDS, {"env": planted.VARIABLES}])
def test_a_planted_secret_is_certain_and_comes_back(value):
    assert holds_secret(value, certain=True)
    assert unmask(mask(value), value, ()) == value
    document = Document("f", json.dumps({"x": value}), "json")
    assert unmask_text(mask_document(document, numbered=True), document) == document.text


@pytest.mark.parametrize(
    "value", [{"skillFolderHash": DIGEST}, {"gitCommitSha": DIGEST}, {"commits": {"a": DIGEST}}, {"content": DIGEST}]
)
def test_a_digest_is_no_secret(value):
    document = Document("f", json.dumps(value), "json")
    assert (mask(value), mask_document(document)) == (value, document.text)


@pytest.mark.parametrize(
    "value",
    [
        {"api_hash": DIGEST},
        {"env": {"APP_HASH": DIGEST}},
        {"other": DIGEST},
        {"env": [{"name": "DB", "value": DIGEST[:12]}]},
        {"args": ["run", "--env", f"SLACK_XOXC={DIGEST[:12]}"]},
        {"auth": {"command": "echo", "args": [DIGEST[:12]]}},
    ],
)
def test_a_secret_that_only_its_place_gives_away_is_hidden(value):
    assert DIGEST[:12] not in repr(mask(value)) + mask_document(Document("f", json.dumps(value), "json"))


PIECES = [*"\"'`\\ \n=:,;|&@/()[]", "-p", "-u", "mysql", "echo", "login", "args", "token", "a", "://", "$(", "\\n"]


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), max_size=4))
def test_any_words_come_back_from_their_masks(words):
    value = {"args": words, "apiKeyHelper": " ".join(words)}
    assert unmask(mask(value), value, ()) == value
    for document in (Document("f", json.dumps(value), "json"), Document(".env", "\n".join(words), "text")):
        assert unmask_text(mask_document(document, numbered=True), document) == document.text
        assert mask_document(document).count("\n") == document.text.count("\n")
