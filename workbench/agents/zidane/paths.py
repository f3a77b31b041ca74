"""Where Zidane keeps its files."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from workbench.files.disk import exists
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.files.workspace import Workspace

__all__ = ["folder", "project_folder"]

Kind = Literal["config", "data", "state", "cache"]


def _prefix(home: Home) -> str:
    return home.environ.get("ZIDANE_PREFIX") or ".zidane"


def folder(home: Home, kind: Kind) -> Path:
    """Give one of Zidane's folders. For an XDG user it is never `~/.zidane`, which would hide all that they have."""
    if storage := home.variable_path("ZIDANE_STORAGE_DIR"):
        return storage / _prefix(home)
    single = home.path / _prefix(home)
    variables = [name for part in get_args(Kind) for name in (f"XDG_{part}_HOME", f"ZIDANE_{part}_DIR")]
    is_split = home.platform == "linux" or any(home.environ.get(name.upper()) for name in variables)
    if exists(single) or not is_split:
        return single
    return home.variable_path(f"ZIDANE_{kind.upper()}_DIR") or home.xdg(kind) / _prefix(home).lstrip(".")


def project_folder(home: Home, files: "Workspace | None" = None) -> Path | None:
    """The repository's own folder, when Zidane is set to keep its state and history there."""
    forced = home.environ.get("ZIDANE_PROJECT_DB", "").lower()
    enabled = forced in {"1", "true", "yes", "on"}
    # Without a configuration file, `spend` need not load what would read one.
    if not forced and (exists(configuration := folder(home, "config") / "config.json") or files):
        from workbench.files.workspace import Workspace

        enabled = (files or Workspace()).data(configuration).get("projectDb") is True
    return home.git_root / _prefix(home) if enabled and home.git_root else None
