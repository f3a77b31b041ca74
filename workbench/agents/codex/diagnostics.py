"""Where Codex logs."""

import sqlite3
from contextlib import suppress

from workbench.agents.codex import codex_home
from workbench.agents.diagnostics import Diagnostics, Place
from workbench.agents.usage import open_database
from workbench.home import Home

__all__ = ["FACET"]

_LATEST = """
SELECT rowid, ts, level, target || ': ' || substr(coalesce(feedback_log_body, ''), 1, 8000)
FROM logs WHERE rowid > ? ORDER BY rowid DESC LIMIT ?
"""


class CodexDiagnostics(Diagnostics):
    """Newer releases log to a database."""

    def files(self, home: Home) -> list[Place]:
        return [("", codex_home(home) / "log", "*.log*")]

    def rows(self, home: Home, after: int, limit: int) -> list[tuple[int, float, str, str]]:
        file = codex_home(home) / "logs_2.sqlite"
        with suppress(sqlite3.Error), open_database(str(file)) as database:
            (newest,) = database.execute("SELECT coalesce(max(rowid), 0) FROM logs").fetchone()
            # A lower number than was seen means that the table has been emptied.
            return database.execute(_LATEST, (after if newest >= after else 0, limit)).fetchall()[::-1]
        return []


FACET = CodexDiagnostics()
