"""Large files, and files that their agent rewrites while we save."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import ConflictError
from workbench.files import disk
from workbench.files.document import Document

STATE = "~/.claude.json"


def rewritten_during_writes(box, monkeypatch, times):
    """Have Claude Code count a start just before each of our next replacements of its file."""
    write_text, left = disk.write_text, [times]

    def agent_first(file, *arguments, **named):
        if file == box.path(STATE) and left[0]:
            left[0] -= 1
            state = box.json(STATE)
            box.write(STATE, state | {"numStartups": state["numStartups"] + 1})
        write_text(file, *arguments, **named)

    monkeypatch.setattr(disk, "write_text", agent_first)


def test_a_save_and_an_undo_try_again_and_keep_what_the_agent_wrote(box, monkeypatch):
    box.write(STATE, {"numStartups": 0, "mcpServers": {}})
    rewritten_during_writes(box, monkeypatch, 3)
    box.wb.add_server("claude-code", "docs", ["docs-mcp"]).apply()
    assert (box.json(STATE)["numStartups"], [*box.json(STATE)["mcpServers"]]) == (3, ["docs"])
    assert len(box.wb.history()) == 1

    rewritten_during_writes(box, monkeypatch, 2)
    box.wb.undo()
    assert box.json(STATE)["numStartups"] == 5
    assert "docs-mcp" not in box.read(STATE)


def test_a_file_that_never_rests_is_left_alone(box, monkeypatch):
    box.write(STATE, {"numStartups": 0})
    rewritten_during_writes(box, monkeypatch, 1000)
    with pytest.raises(ConflictError, match="changed while it was being saved"):
        box.wb.add_server("claude-code", "docs", ["docs-mcp"]).apply()
    assert ([*box.json(STATE)], box.wb.history().empty) == (["numStartups"], True)


def test_thousands_of_tables_are_added_edited_and_removed_in_a_commented_file():
    """One reading of the file for each table would take many minutes."""
    text = '# Mine.\n[mcp_servers.first]\ncommand = "x" # Keep.\n'
    first = {"first": {"command": "x"}}
    added = Document("config.toml", text, "toml").with_value(
        ("mcp_servers",), first | {f"s{n}": {"command": "x", "cwd": "y"} for n in range(3000)}
    )
    edited = added.with_value(("mcp_servers",), first | {f"s{n}": {"command": "z"} for n in range(3000)})
    assert (edited.text.count('"z"'), edited.text.count("cwd")) == (3000, 0)
    assert edited.with_value(("mcp_servers",), first).text.strip() == text.strip()


VALUES = st.recursive(
    st.integers(0, 9) | st.sampled_from(["}", '"{', "é"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
)


@given(VALUES, st.integers(0, 120), st.booleans())
def test_a_scan_near_a_place_misses_nothing_there(value, place, has_comment):
    text = json.dumps({"a": value, "b": {"c": value}}, indent=1)
    document = Document("a.json", text.replace('"c":', '/* } */ "c":', has_comment), "json")

    def touching(spans):
        return [(span.path, span.start, span.end) for span in spans if span.start <= place + 5 and place <= span.end]

    assert touching(document.spans_near([(place, place + 5)])) == touching(document.spans)
