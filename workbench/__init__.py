"""Explore, change and audit the configuration of AI coding agents."""

from typing import TYPE_CHECKING

from workbench.errors import ConflictError, FileError, WorkbenchError

if TYPE_CHECKING:
    from workbench.api import Workbench

__version__ = "0.1.0"
__all__ = ["ConflictError", "FileError", "Workbench", "WorkbenchError", "__version__"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and worker processes import only what they need.
    if name == "Workbench":
        from workbench.api import Workbench

        return Workbench
    raise AttributeError(name)
