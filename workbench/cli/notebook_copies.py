"""The user's own copies of the notebooks that ship with the workbench."""

import json
from pathlib import Path

from workbench.files import disk
from workbench.files.keys import digest
from workbench.files.workspace import Workspace
from workbench.home import Home

__all__ = ["START_NOTEBOOK", "copy_notebooks", "shipped_notebooks"]

START_NOTEBOOK = "start.ipynb"
_RECORD = ".shipped.json"


def shipped_notebooks() -> Path:
    """Find the notebooks, which are inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"


def copy_notebooks(home: Home) -> Path:
    """Add the notebooks that are missing, and update only those still exactly as we left them."""
    folder = home.private_folder("notebooks")
    record = Workspace().data(folder / _RECORD)
    for shipped in shipped_notebooks().glob("*.ipynb"):
        copy, text = folder / shipped.name, disk.read_text(shipped)
        is_untouched = copy.is_file() and digest(copy.read_bytes().hex()) == record.get(shipped.name)
        if is_untouched or not copy.exists():
            disk.write_text(copy, text)
            record[shipped.name] = digest(copy.read_bytes().hex())
    disk.write_text(folder / _RECORD, json.dumps(record, indent=2))
    return folder
