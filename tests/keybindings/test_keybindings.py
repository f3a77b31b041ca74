import pytest

from tests.sandbox import CODEX
from workbench import WorkbenchError
from workbench.keybindings.resolve import normalise

ZED = "~/.config/zed/keymap.json"
GEMINI = "~/.gemini/keybindings.json"
ZIDANE = "~/.config/zidane/keybindings.json"
CLAUDE = "~/.claude/keybindings.json"


def clashing(box):
    return set(box.wb.keybindings(clashes_only=True).action)


def test_spellings_meet():
    spellings = ("Shift+Control+Return", "option-cmd--", "E", "ctrl-k  esc", "ctrl++")
    assert [*map(normalise, spellings)] == ["ctrl+shift+enter", "alt+cmd+-", "shift+e", "ctrl+k escape", "ctrl++"]


def test_defaults_do_not_clash_even_when_restated(box):
    box.write(ZIDANE, {"turnDelete": "d"})
    assert not clashing(box)
    assert list(box.wb.keybindings("zidane", "Control-O").action) == ["openSettings"]


def test_unbinding_ends_a_clash(box):
    bound = {"command": "input.submit", "key": "Ctrl+Y"}
    box.write(GEMINI, [bound])
    assert clashing(box) == {"input.submit", "app.toggleYolo"}
    box.write(GEMINI, [bound, {"command": "-app.toggleYolo", "keys": ["ctrl+y"]}])
    assert not clashing(box)


def test_contexts_keep_keys_apart_and_a_chord_meets_its_start(box):
    editor = {"ctrl-k": "a", "ctrl-k ctrl-s": "b", "ctrl-alt-x": "c", "alt-ctrl-x": "d"}
    box.write(ZED, [{"context": "Editor", "bindings": editor}, {"context": "Terminal", "bindings": {"ctrl-k": "e"}}])
    box.write(
        CODEX,
        '[tui.keymap.global]\ncopy = "ctrl-t"\nopen_transcript = ["ctrl-t"]\n[tui.keymap.pager]\nclose = "ctrl-t"\n',
    )
    assert clashing(box) == {"a", "b", "c", "d", "copy", "open_transcript"}


def test_opencode_fills_in_the_leader(box):
    box.write("~/.config/opencode/tui.json", {"keybinds": {"leader": "ctrl+space", "help_show": "<leader>n"}})
    assert clashing(box) == {"help_show", "session_new"}
    box.write("tui.json", {"keybinds": {"session_new": "none"}})
    assert not clashing(box)


@pytest.mark.parametrize(
    ("file", "text"),
    [(ZED, "[{"), (ZED, "{}"), (GEMINI, '[{"command": "a"}]'), (ZIDANE, '{"a": "b",}'), (CLAUDE, '{"bindings": [1]}')],
)
def test_a_broken_file_is_refused_and_found(box, file, text):
    with pytest.raises(WorkbenchError, match="Nothing was written"):
        box.wb.write_text(file, text)
    box.write(file, text)
    assert [each.page for each in box.wb.source.findings()] == ["keybindings"]


def test_an_array_with_comments_is_saved(box):
    box.write(ZED, "\ufeff[\r\n]\r\n")
    box.wb.write_text(ZED, '// mine\n[\n{"bindings": {"ctrl-j": ["a::B", 1],}},\n]\n').apply()
    assert box.wb.keybindings("zed")[["keys", "line"]].to_numpy().tolist() == [["ctrl+j", 3]]


@pytest.mark.parametrize("saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), str.strip])
def test_a_file_reads_the_same_however_it_was_saved(box, saved):
    box.write(GEMINI, [{"command": "input.submit", "key": "ctrl+y"}])
    clean = box.wb.keybindings("gemini-cli")
    box.write(GEMINI, saved(box.read(GEMINI)))
    assert box.wb.keybindings("gemini-cli").equals(clean)
