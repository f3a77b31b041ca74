"""Sign-ins that agents keep for themselves. None of the tokens is real."""

import time
from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.home import Home

__all__ = ["write"]

_HOUR_MS = 3_600_000
_INVENTED = "demo-not-a-real-sign-in"


def write(home: Home, _projects: list[Path]) -> None:
    now = int(time.time() * 1000)
    claude = {"accessToken": _INVENTED, "refreshToken": _INVENTED, "expiresAt": now + 6 * _HOUR_MS}
    files = {
        home.path / ".claude/.credentials.json": {"claudeAiOauth": claude},
        home.path / ".codex/auth.json": {"auth_mode": "apikey", "OPENAI_API_KEY": _INVENTED},
        home.path / ".gemini/oauth_creds.json": {"access_token": _INVENTED, "expiry_date": now - 30 * _HOUR_MS},
    }
    for file, content in files.items():
        write_file(file, content)
