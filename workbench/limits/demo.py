"""A conversation that a limit, since lifted, once stopped."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from workbench.home import Home
from workbench.limits.guard_notes import note_stop
from workbench.limits.records import Stop

__all__ = ["write"]


def write(home: Home, projects: list[Path]) -> None:
    when, project = datetime.now(UTC) - timedelta(days=3), str(projects[1])
    stop = Stop(when, "claude-code", "demo-stopped", project, "cost_per_conversation", 5, 5.31, 5.31, 412_870, 2)
    note_stop(home, stop)
