"""A believable throwaway home. Everything in it is invented, and it is read like any other."""

import atexit
import pkgutil
import shutil
import tempfile
from importlib import import_module
from pathlib import Path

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
    # Each module here writes one kind of thing, and may add to the settings files.
    for module in sorted((each.name for each in pkgutil.iter_modules(__path__)), key=lambda name: name != "settings"):
        import_module(f"{__name__}.{module}").write(home, projects)
    return projects[0]
