"""Two things to take turns with."""

from pathlib import Path

from workbench.home import Home
from workbench.resources.declarations import DECLARATIONS

__all__ = ["write"]

_DECLARED = """\
version = 1

[resources.build]
description = "Lease this before a full build or the whole test suite."
holders = 2
usual_minutes = 15
longest_minutes = 60

[resources.staging-db]
description = "Lease this before running migrations against the staging database."
"""


def write(home: Home, _: list[Path]) -> None:
    file = DECLARATIONS.file(home)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.write_text(_DECLARED, encoding="utf-8")
