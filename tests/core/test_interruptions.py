"""A real process is killed, interrupted or runs out of disk at every step of a save and of an undo.

The steps are found by tracing: each call into the operating system after which anything on disk differs.
"""

import ctypes
import io
import os
import pickle
import resource
import shutil
import signal
import sys
import traceback
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import pytest

from tests.sandbox import CLAUDE, CODEX, GEMINI, ZED, declare
from workbench import WorkbenchError
from workbench.core.change import Perform, SetValue
from workbench.files import disk, swaps
from workbench.files.swaps import File, Folder
from workbench.watch.service import WatchService

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

SKILLS = "~/.agents/skills"
JOURNAL = "~/.local/share/agent-workbench/journal"
REFUSED, INTERRUPTED = 3, 4
ONLY_LOOK = {os.fspath, os.stat, os.lstat}


def one_watched_file(box):
    box.wb.watch(box.write(ZED, '// mine\n{"agent": {"dock": "right"}}'))
    return [SetValue("zed", "agent.dock", "bottom")]


def hard_links_and_a_new_file(box):
    box.path("~/grows.json").hardlink_to(box.write(CLAUDE, {"model": "a"}))
    box.path("~/shrinks.json").hardlink_to(box.write(GEMINI, {"model": {"name": "a long name"}}))
    return [
        SetValue("claude-code", "model", "a long name"),
        SetValue("gemini-cli", "model.name", "a"),
        SetValue("codex", "model", "new"),
    ]


def folders(box):
    box.write(f"{SKILLS}/replaced/SKILL.md", "old")
    box.write(f"{SKILLS}/removed/SKILL.md", "old")
    return [Perform("watch", "put")]


def stage_put(feature, staging):
    new = Folder({"SKILL.md": File(b"new")})
    for name, content in {"replaced": new, "removed": None, "added": new}.items():
        staging.put(feature.home.expand(f"{SKILLS}/{name}"), content)
    return "Put"


@pytest.fixture(autouse=True)
def putting(monkeypatch):
    declare(monkeypatch, WatchService, stage_put)


def tree(root, without=()):
    """Each file's bytes, and None for each folder."""
    found = {}
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name not in without]
        found[folder] = None
        found |= {f"{folder}/{name}": Path(folder, name).read_bytes() for name in names}
    return found


def users_files(box):
    return tree(box.home, without={".local", "work"})


def in_child(action, on_call):
    """Run it in a process of its own, telling `on_call` of each call into the operating system."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def trace(_frame, event, function):
        if event != "c_return" or function in ONLY_LOOK:
            return
        if function.__module__ in {"posix", "io", "_io", "fcntl"} or isinstance(function.__self__, io.IOBase):
            on_call()

    code = 1
    try:
        sys.setprofile(trace)
        action()
        code = 0
    except WorkbenchError:
        code = REFUSED
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
    finally:
        os._exit(code)


def steps_of(box, action):
    """The numbers of the calls that change the disk, and of the one before the first."""
    record, states, steps, calls = box.root / "steps", [tree(box.home, {"work"})], [0], iter(range(sys.maxsize))

    def look():
        number, state = next(calls), tree(box.home, {"work"})
        if state != states[-1]:
            states.append(state)
            steps.append(number)
            record.write_bytes(pickle.dumps(steps))

    assert in_child(action, look) == 0
    return pickle.loads(record.read_bytes())


def at_call(step, fault):
    calls = iter(range(sys.maxsize))
    return lambda: next(calls) == step and fault()


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


EXITS = {kill: {-signal.SIGKILL}, interrupt: {INTERRUPTED}, fill_disk: {0, REFUSED}}


def reset(box, state, links):
    for each in box.home.iterdir():
        if each.name != "work":
            shutil.rmtree(each) if each.is_dir() else each.unlink()
    for name, content in state.items():
        Path(name).mkdir(exist_ok=True) if content is None else Path(name).write_bytes(content)
    for twin, original in links:
        twin.unlink()
        twin.hardlink_to(original)


def assert_whole(now, old, new):
    for name in old | new:
        allowed = [old.get(name, "absent"), new.get(name, "absent")]
        content = now.get(name, "absent")
        # A file that is written in place may end in blanks for a moment.
        assert (content.rstrip(b" ") if isinstance(content, bytes) else content) in allowed, name


@pytest.mark.skipif(sys.platform != "linux", reason="forks, and expects folders to trade places in one step")
@pytest.mark.parametrize("verb", ["save", "undo"])
@pytest.mark.parametrize("scene", [one_watched_file, hard_links_and_a_new_file, folders])
def test_every_file_stays_whole_and_the_next_save_or_undo_recovers(box, monkeypatch, scene, verb):
    # Nothing here loses power, and waiting for the disk would take most of the time.
    monkeypatch.setattr(os, "fsync", lambda _: None)
    requests, wb = scene(box), box.wb
    old, plan = users_files(box), wb.change(requests).plan
    links = [(box.path(a), box.path(b)) for a, b in (("~/grows.json", CLAUDE), ("~/shrinks.json", GEMINI))]
    links = [pair for pair in links if pair[0].exists()]
    start = tree(box.home, {"work"})
    wb.source.apply(plan)
    new, saved = users_files(box), tree(box.home, {"work"})
    wb.undo()
    start, action = (start, lambda: wb.source.apply(plan)) if verb == "save" else (saved, wb.undo)
    reset(box, start, links)
    steps = steps_of(box, action)
    assert len(steps) > 12

    for turn, (step, fault) in enumerate(product(steps, EXITS)):
        reset(box, start, links)
        code = in_child(action, at_call(step, fault))
        assert code in EXITS[fault]
        assert_whole(users_files(box), old, new)
        if code == 0:
            assert users_files(box) == (new if verb == "save" else old)
        if turn % 2:
            if "interrupted" in {each.state for each in wb.source.history(1)}:
                wb.undo()
            wb.change(requests).apply()
            assert users_files(box) == new
        with suppress(WorkbenchError):
            wb.undo_change().apply()
        wb.change([]).apply()
        assert users_files(box) == old
        assert not any(row.waiting for row in wb.source.feature(WatchService).watched())
        assert {each.state for each in wb.source.history(9)} <= {"undone"}
        assert [each.name for each in box.path(JOURNAL).iterdir() if each.suffix != ".json"] == ["lock"]
        assert all(twin.samefile(original) for twin, original in links)


@pytest.mark.skipif(sys.platform != "linux", reason="drops Linux capabilities")
@pytest.mark.parametrize(
    ("name", "mode", "cause"),
    [
        (CODEX, 0o400, "config.toml: is read-only"),
        (CODEX, 0o200, "config.toml: cannot be read"),
        ("~/.codex", 0o500, ".codex is read-only"),
        ("~/.codex", 0o000, "config.toml: cannot be read"),
        (JOURNAL, 0o500, "journal/.*: cannot be"),
        (JOURNAL, 0o000, "journal/.*: cannot be"),
    ],
)
def test_what_may_not_be_read_or_written_is_named_and_nothing_changes(box, name, mode, cause):
    def attempt():
        # Root ignores modes until it gives up its capabilities.
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
        box.wb.source.findings()
        for action in (lambda: box.wb.change(both("second")).apply(), box.wb.undo):
            with pytest.raises(WorkbenchError, match=cause):
                action()

    def both(model):
        return [SetValue("claude-code", "model", model), SetValue("codex", "model", model)]

    box.wb.change(both("first")).apply()
    before = users_files(box)
    box.path(name).chmod(mode)
    code = in_child(attempt, bool)
    box.path(name).chmod(0o700)
    assert (code, users_files(box)) == (0, before)


def kill_once(condition):
    return lambda: condition() and kill()


def test_doctor_names_an_interrupted_save_and_a_change_reviewed_earlier_takes_it_back(box):
    change = box.wb.change([SetValue("claude-code", "model", "new"), SetValue("codex", "model", "new")])
    in_child(change.apply, kill_once(box.path(CLAUDE).exists))
    assert "interrupted" in box.wb.findings().message[0]
    assert "taken back" in change.apply().notes[0]
    assert (box.json(CLAUDE), box.read(CODEX)) == ({"model": "new"}, 'model = "new"\n')
    assert box.wb.findings().empty


def test_an_interrupted_save_that_was_edited_since_blocks_nothing(box):
    box.write(CLAUDE, {"model": "old"})
    in_child(box.wb.set("claude-code", "model", "new").apply, kill_once(lambda: "new" in box.read(CLAUDE)))
    box.write(CLAUDE, "{ mine")
    assert "stays as far as it got" in box.wb.undo_change().apply().notes[0]
    box.wb.set("codex", "model", "a").apply()
    assert box.read(CLAUDE) == "{ mine"


def test_a_secret_that_is_being_moved_is_never_in_neither_file(box, monkeypatch):
    def stage_move(_, staging):
        staging.files.set_value(box.path(CLAUDE), ("env",), {})
        staging.files.set_value(box.path(GEMINI), ("token",), "only-copy")
        return "Move"

    declare(monkeypatch, WatchService, stage_move)
    box.write(CLAUDE, {"env": {"TOKEN": "only-copy"}})
    change = box.wb.change([Perform("watch", "put")])
    assert in_child(change.apply, kill_once(lambda: "only-copy" not in box.read(CLAUDE))) == -signal.SIGKILL
    assert box.json(GEMINI) == {"token": "only-copy"}
    box.wb.undo()
    assert (box.json(CLAUDE), box.path(GEMINI).exists()) == ({"env": {"TOKEN": "only-copy"}}, False)


@pytest.mark.parametrize(("left", "expected"), [(b"new new old", b"old old old"), (b"my own text", b"my own text")])
def test_a_hard_linked_file_torn_within_one_write_is_put_back(box, left, expected):
    file = box.write("~/notes.md", "old old old")
    box.path("~/twin.md").hardlink_to(file)
    in_child(lambda: disk.write_text(file, "new new new", last_look=kill), bool)
    file.write_bytes(left)
    disk.mend(file)
    assert [each.read_bytes() for each in box.home.glob("*.md*")] == [expected, expected]


def test_a_folder_comes_back_where_it_takes_two_renames(box, monkeypatch):
    monkeypatch.setattr(swaps, "_traded_places", lambda *_: False)
    change, old = box.wb.change(folders(box)), users_files(box)
    gone = kill_once(lambda: not box.path(f"{SKILLS}/replaced").exists())
    assert in_child(change.apply, gone) == -signal.SIGKILL
    box.wb.undo()
    assert users_files(box) == old


@pytest.mark.parametrize("verb", ["save", "undo"])
def test_a_killed_save_or_undo_loses_no_secret_without_a_keyring(box, monkeypatch, verb):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    box.write(f"{SKILLS}/removed/.env", "TOKEN=only-copy-1\n")
    box.write(CLAUDE, {"env": {"TOKEN": "only-copy-2"}})
    plan = box.wb.change([SetValue("claude-code", "env.TOKEN", "new"), *folders(box)]).plan
    old, start = users_files(box), tree(box.home, {"work"})
    action = partial(box.wb.source.apply, plan)
    if verb == "undo":
        action()
        start, action = tree(box.home, {"work"}), box.wb.undo
    cut_short = 0
    for step in steps_of(box, action):
        reset(box, start, [])
        in_child(action, at_call(step, kill))
        if [each.state for each in box.wb.source.history(1)] == ["interrupted"]:
            cut_short += 1
            assert box.wb.undo().notes == [f"An interrupted save was taken back: {plan.title}."]
            assert users_files(box) == old
        box.wb.change([]).apply()
        if users_files(box) != old:
            box.wb.undo()
        assert users_files(box) == old
    assert cut_short > 5


def test_no_review_writes_after_an_interrupted_save(box):
    requests = hard_links_and_a_new_file(box)
    old = users_files(box)
    in_child(box.wb.change(requests).apply, kill_once(lambda: box.read(CLAUDE).endswith(" ")))
    left = tree(box.home)
    with pytest.raises(WorkbenchError, match="A save was interrupted"):
        box.wb.set("codex", "model", "a")
    undo = box.wb.undo_change()
    assert undo
    assert tree(box.home) == left
    undo.apply()
    assert users_files(box) == old
