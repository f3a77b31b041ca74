import json
import re

import pytest

from workbench import WorkbenchError
from workbench.files.document import Document
from workbench.files.masking import MASK, mask, mask_document, unmask, unmask_text

SECRET = "dummy123"


@pytest.mark.parametrize(
    "value",
    [
        f"Bash(API_TOKEN={SECRET} make deploy)",
        f"https://example.com/mcp?team=a&api_key={SECRET}",
        f"https://example.com/mcp?tavilyApiKey={SECRET}",
        f"postgres://app:{SECRET}@db/shop",
        f"curl -H 'Authorization: Bearer {SECRET}' example.com",
        f'curl -H "X-Api-Key: {SECRET}" -u dev:{SECRET} example.com',
        f"deploy --token {SECRET}",
        f"sk-ant-{SECRET}{SECRET}",
        f"https://example.com/hooks/{SECRET * 4}/sse",
        ["--api-key", SECRET],
        [f"--password={SECRET}"],
        {"env": {"ANYTHING": SECRET}},
        {"headers": {"X-Team": SECRET}},
        f"PGPASSWORD={SECRET} psql",
        f'token=password="{SECRET} two"',
        {"options": {"apiKey": SECRET}},
        {"env": {"TOKEN": f"${{TOKEN:-{SECRET}}}"}},
        {"bash": {f"TOKEN={SECRET} make": "allow"}},
    ],
)
def test_a_secret_is_hidden_in_data_and_in_text_and_comes_back(value):
    assert SECRET not in repr(mask(value))
    assert unmask(mask(value), value, ()) == value
    document = Document("f", json.dumps({"x": value}, indent=1), "json")
    assert SECRET not in mask_document(document)
    assert unmask_text(mask_document(document, numbered=True), document) == document.text


@pytest.mark.parametrize(
    "value",
    [
        "Bash(task-runner build)",
        "disk-usage-report-2026",
        "claude-sonnet-4-5-20250929",
        "Bash(pip install sk-learn)",
        {"env": {"TOKEN": "${TOKEN}", "DEBUG": "1", "ANTHROPIC_MODEL": "claude-opus-4-6"}},
        {"headers": {"Authorization": "Bearer {env:TOKEN}"}},
        {"env_key": "OPENAI_API_KEY", "bearer_token_env_var": "TRACKER_TOKEN", "apiKeyHelper": "/bin/get-key"},
        {"env": {"A": "8080", "B": "0.75", "C": "30s", "D": "Off", "E": "debug", "F": "eu", "G": "production", "H": 7}},
        {"max_tokens": 5, "auth": "oauth"},
    ],
)
def test_names_and_references_are_not_masked(value):
    assert mask(value) == value


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        (f'{{"env": {{"A": "x" "B": "{SECRET}"', "json"),
        (f'{{\n// "apiKey": "{SECRET}",\n}}', "json"),
        (f"[s.env]\nA = '''\n{SECRET}\n'''\n= broken", "toml"),
        (f's = {{ env = {{ A = "{SECRET}" }}, args = ["--token", "{SECRET}"] }}', "toml"),
        (f"Deploy with `GITHUB_TOKEN={SECRET} make`.", "text"),
    ],
)
def test_broken_files_comments_and_markdown_are_masked_line_for_line(text, syntax):
    masked = mask_document(Document("f", text, syntax))
    assert SECRET not in masked
    assert masked.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "value", [{"env": {"DB": "hunter2"}}, {"headers": {"X-Id": "a7f"}}, {"env": {"PIN": "4711"}}, {"password": 4711}]
)
def test_a_short_secret_is_hidden_and_comes_back(value):
    document = Document("f", json.dumps(value), "json")
    assert not re.search("hunter2|a7f|4711", repr(mask(value)) + mask_document(document))
    assert unmask(mask(value), value, ()) == value
    assert unmask_text(mask_document(document, numbered=True), document) == document.text


def test_a_mask_follows_its_list_item():
    old = ["A_TOKEN=one1 x", "plain", "B_TOKEN=two2 y"]
    assert unmask([f"B_TOKEN={MASK} y", "new"], old, ("allow",)) == ["B_TOKEN=two2 y", "new"]


@pytest.mark.parametrize("new", [[f"TOKEN={MASK} x"], [f"TOKEN={MASK} x", f"TOKEN={MASK} edited"]])
def test_a_mask_that_could_mean_two_secrets_is_refused(new):
    with pytest.raises(WorkbenchError, match="cannot be matched"):
        unmask(new, ["TOKEN=one1 x", "TOKEN=two2 x"], ("allow",))
