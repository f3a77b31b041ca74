"""Whatever is where an agent's file should be, every page still opens."""

import os

import pytest

from workbench import Workbench
from workbench.demo import build_demo
from workbench_widgets import App
from workbench_widgets.rail import destinations

FAULTS = {
    "folder": lambda file: file.mkdir(),
    "pipe": os.mkfifo,
    "link loop": lambda file: file.symlink_to(file.name),
    "not text": lambda file: file.write_bytes(b"\xff\xfe\0\x80" * 9),
    "another shape": lambda file: file.write_text("[[], 1]\n"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_page_opens(tmp_path, fault):
    project = build_demo(tmp_path)
    wb = Workbench(tmp_path, project)
    ours = wb.source.home.data
    for file in [each for each in tmp_path.rglob("*") if each.is_file() and not each.is_relative_to(ours)]:
        if file.name != ".workbench-demo":
            file.unlink()
            FAULTS[fault](file)
    app = App(wb)
    for page in destinations(app.session):
        app.go_to(page)
    assert "zed/settings.json" in app.pages["external-agents"].problems.html
    assert str(tmp_path / ".claude/settings.json") in set(wb.findings().file)
    assert Workbench.open(wb.snapshot()).spend().attrs["totals"]["requests"] == 0
