import logging
import sqlite3
from contextlib import closing

import pytest

from tests.spend.logs import append
from tests.widgets.driving import saved_state
from workbench_widgets import LogsPage

ZED = "~/.local/share/zed/logs/Zed.log"


def texts(wb, source="zed", **filters):
    return [*wb.logs(source=source, **filters).text]


def test_lines_are_followed_through_rotation_and_truncation(box):
    wb, log = box.wb, box.write(ZED, "one\nhal")
    assert texts(wb) == ["one"]
    append(box, ZED, "f\n")
    log.rename(log.with_name("Zed.log.old"))
    box.write(ZED, "three\n")
    assert texts(wb) == ["one", "half", "three"]
    box.write(ZED, "a longer fourth\n")
    assert texts(wb) == texts(wb) == ["one", "half", "three", "a longer fourth"]


def test_only_the_end_of_a_huge_log_is_read(box):
    with box.write(ZED, "first\n").open("r+b") as log:
        log.seek(10**9)
        log.write(b"\nlast \xff\r\n")
    assert texts(box.wb) == ["(earlier lines are not shown)", "last \ufffd"]


def test_filters_and_levels(box):
    box.write(ZED, "2026-05-01T10:00:00+02:00 INFO started\n2026-05-01T10:00:02+02:00 ERROR [agent] Broke\n  at main\n")
    box.write("~/.claude/debug/s.txt", "2026-05-01T08:00:01.000Z [DEBUG] between\n")
    lines = box.wb.logs().query("source != 'workbench'")
    assert [*lines.level] == ["info", "debug", "error", "error"]
    assert len(texts(box.wb, level="warning")) == 2
    assert len(texts(box.wb, text="broke")) == 1


@pytest.mark.parametrize(
    "line",
    ['{"apiKey":"dummy-secret-123"}', "Authorization: Bearer dummy-secret-123", "GET /x?token=dummy-secret-123"],
)
def test_secrets_are_masked_and_cannot_be_searched_for(box, line):
    box.write(ZED, f"{line}\n")
    assert "dummy-secret" not in texts(box.wb)[0]
    assert texts(box.wb, text="dummy-secret") == []


def test_codexs_database_is_followed(box):
    box.write("~/.codex/config.toml", "")
    wb = box.wb
    with closing(sqlite3.connect(box.path("~/.codex/logs_2.sqlite"), isolation_level=None)) as database:
        database.execute("CREATE TABLE logs (id INTEGER PRIMARY KEY, ts, level, target, feedback_log_body)")
        for number in (1, 2):
            database.execute("INSERT INTO logs VALUES (NULL, ?, 'WARN', 'core', ?)", (number, f"line {number}"))
            assert len(texts(wb, "codex", level="warning")) == number
    assert texts(wb, "codex") == ["core: line 1", "core: line 2"]


def test_the_page_follows_until_told_not_to(box):
    box.write(ZED, "<b>one</b>\n")
    page = LogsPage(box.wb)
    page.follow.value = False
    append(box, ZED, "two\n")
    logging.getLogger("workbench").warning("our own")
    page.pulse.beat()
    assert ("&lt;b&gt;one" in page.view.html, "two" in page.view.html) == (True, False)
    page.follow.value = True
    assert ("two" in page.view.html, "our own" in page.view.html) == (True, True)
    page.source.value = "workbench"
    assert "two" not in page.view.html
    assert "our own" not in saved_state(page.view)


def test_a_row_of_any_types_is_shown(box):
    box.write("~/.codex/config.toml", "")
    with closing(sqlite3.connect(box.path("~/.codex/logs_2.sqlite"), isolation_level=None)) as database:
        database.execute("CREATE TABLE logs (ts, level, target, feedback_log_body)")
        database.executemany("INSERT INTO logs VALUES (?, ?, ?, ?)", [(None, None, None, b"a\xff"), ("x", 7, 8, 9)])
    assert texts(box.wb, "codex") == ["a\ufffd", "8: 9"]


def test_a_log_that_cannot_be_read_is_named_once_and_the_rest_still_show(box):
    box.write("~/.codex/logs_2.sqlite", "not a database")
    loop = box.write(ZED, "one\n").with_name("Zed.log.old")
    loop.symlink_to(loop.name)
    wb = box.wb
    assert texts(wb) == ["one"]
    assert [each.partition(": cannot be read")[0] for each in texts(wb, "workbench", text=str(box.home))] == [
        str(loop),
        str(box.path("~/.codex/logs_2.sqlite")),
    ]


def test_a_crowded_folder_is_listed_only_now_and_then_but_its_logs_are_followed(box, monkeypatch):
    monkeypatch.setattr("workbench.monitor.logs._CROWDED", 0)
    box.write(ZED, "one\n")
    wb = box.wb
    assert texts(wb) == ["one"]
    append(box, ZED, "two\n")
    box.write(f"{ZED}.old", "three\n")
    assert texts(wb) == ["one", "two"]
    monkeypatch.setattr("workbench.monitor.logs.monotonic", lambda: float("inf"))
    assert sorted(texts(wb)) == ["one", "three", "two"]
