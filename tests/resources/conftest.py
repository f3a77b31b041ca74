import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from workbench.resources.board import Board


@pytest.fixture
def board(box):
    """With one resource, build, for one holder."""
    box.wb.declare_resource("build", description="Before any full build.").apply()
    return Board(box.home / ".local/share/agent-workbench")


@pytest.fixture
def lease(box, board):
    """Start `workbench lease build`, in a process group of its own."""
    started = []

    def start(*command, options=()):
        words = [sys.executable, "-m", "workbench.cli", "--home", box.home, "lease", "build", *options, "--", *command]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen(words, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process, suppress(ProcessLookupError):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(autouse=True)
def signals_reach_children():
    """A run in the background or under nohup ignores some signals, and its children would inherit that."""
    ignored = [each for each in (signal.SIGINT, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_IGN]
    for each in ignored:
        signal.signal(each, lambda *_: None)
    yield
    for each in ignored:
        signal.signal(each, signal.SIG_IGN)
