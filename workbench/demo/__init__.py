"""A believable throwaway home. Everything in it is invented, and it is read like any other."""

import atexit
import shutil
import tempfile
from pathlib import Path

from workbench.demo.settings import write_settings
from workbench.demo.usage import write_usage
from workbench.home import DEMO_MARKER, Home

__all__ = ["build_demo", "temporary_demo"]

_REPOSITORIES = ("storefront", "billing-api", "docs-site")


def temporary_demo() -> tuple[Path, Path]:
    """A new demo home and its main project, both deleted when this process ends."""
    folder = Path(tempfile.mkdtemp(prefix="workbench-demo-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder, build_demo(folder)


def build_demo(folder: Path) -> Path:
    """Fill an empty folder, and return the main project."""
    (folder / DEMO_MARKER).write_text("Everything in this folder is invented.\n", encoding="utf-8")
    projects = [folder / "work" / name for name in _REPOSITORIES]
    for project in projects:
        for part in ("objects", "refs"):
            (project / ".git" / part).mkdir(parents=True)
        (project / ".git/HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")
    home = Home(folder, projects[0])
    write_settings(home, projects)
    write_usage(home, projects)
    return projects[0]
