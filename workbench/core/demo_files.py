"""Write the files of the demo home."""

import json
from pathlib import Path
from typing import Any

__all__ = ["write_file"]


def write_file(file: Path, content: Any) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2) + "\n").encode())
