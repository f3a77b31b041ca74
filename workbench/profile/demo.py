"""A small profile, from which some of the demo's agents have drifted."""

from pathlib import Path

from workbench.core.demo_files import write_file
from workbench.home import Home
from workbench.profile.document import user_file

__all__ = ["write"]

_PROFILE = """version = 1

[general]
crash_recovery = "resume"

[agent]
effort = "high"
sandbox = true
auto_compact_threshold = 70

[machine]
keep_logs_days = 180
"""


def write(home: Home, projects: list[Path]) -> None:
    write_file(user_file(home), _PROFILE)
    write_file(
        projects[2] / ".workbench/profile.toml",
        'version = 1\n\n[agent]\ndefault_model = "anthropic/claude-haiku-4-5"\n',
    )
