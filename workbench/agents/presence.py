"""Ask what is on the disk. Before Python 3.14, `Path` raises for a closed folder or a name that is too long."""

import os
from contextlib import suppress
from pathlib import Path

__all__ = ["exists", "is_dir", "is_file", "matching"]

exists, is_dir, is_file = os.path.exists, os.path.isdir, os.path.isfile


def matching(folder: Path, pattern: str) -> list[Path]:
    with suppress(OSError, ValueError):
        return sorted(folder.glob(pattern))
    return []
