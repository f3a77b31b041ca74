import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.sandbox import GEMINI
from workbench import WorkbenchError
from workbench.agents import find_agent


@pytest.fixture
def publish(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(
        type(find_agent("gemini-cli")), "schema_url", f"http://127.0.0.1:{server.server_port}/schema.json"
    )
    yield (tmp_path / "schema.json").write_text
    server.shutdown()
    server.server_close()


def test_a_downloaded_schema_adds_keys_and_help_but_keeps_our_wording(box, publish):
    ui = {"sparkle": {"type": "boolean", "default": True, "description": "Theirs"}, "theme": {"description": "Theirs"}}
    publish(json.dumps({"properties": {"ui": {"type": "object", "properties": ui}}}))
    assert box.wb.source.update_schema("gemini-cli") == ["ui.sparkle"]
    sparkle = box.wb.get("gemini-cli", "ui.sparkle")
    assert (sparkle.control, sparkle.value, sparkle.description, sparkle.section) == (
        "switch",
        True,
        "Theirs",
        "Interface",
    )
    assert box.wb.get("gemini-cli", "ui.theme").description != "Theirs"
    assert not box.path(GEMINI).exists()


@pytest.mark.parametrize("text", [None, "<html>", "[]", '{"properties": {"a": {"type": "nonsense"}}}'])
def test_a_failed_download_changes_nothing(box, publish, text):
    before = box.wb.source.settings("gemini-cli")
    if text:
        publish(text)
    with pytest.raises(WorkbenchError):
        box.wb.source.update_schema("gemini-cli")
    assert box.wb.source.settings("gemini-cli") == before
