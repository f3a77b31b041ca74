"""Find an agent's program and its version without running it."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from workbench.files.disk import is_dir, real_path
from workbench.files.workspace import Workspace
from workbench.home import Home, Platform

__all__ = ["Program"]

# A kernel started from a desktop launcher often lacks these on its PATH.
_USER_FOLDERS = (".local/bin", ".bun/bin", ".npm-global/bin", ".cargo/bin", "AppData/Roaming/npm")
_VERSION = re.compile(r"v?(\d+\.\d+\.\d+)")
_PACKAGE_DEPTH = 5


@dataclass(frozen=True)
class Program:
    """How an agent is installed."""

    commands: tuple[str, ...] = ()
    npm_package: str | None = None
    mac_app: str | None = None
    folders: tuple[str, ...] = ()
    """Where in the home folder its own installer puts the command."""
    install: Mapping[Platform, str] = field(default_factory=dict)

    def install_command(self, home: Home) -> str | None:
        return f"npm install -g {self.npm_package}" if self.npm_package else self.install.get(home.platform)

    def location(self, home: Home) -> Path | None:
        folders = [str(home.path / folder) for folder in (*_USER_FOLDERS, *self.folders)]
        search = os.pathsep.join(filter(None, [home.environ.get("PATH"), *folders]))
        if self.mac_app and home.platform == "macos":
            for root in filter(None, (home.system_root, home.path)):
                if is_dir(app := root / "Applications" / self.mac_app):
                    return app
        return next((Path(found) for name in self.commands if (found := shutil.which(name, path=search))), None)

    def version(self, location: Path) -> str | None:
        if location.suffix == ".app":
            return _bundle_version(location)
        program = real_path(location)
        # npm links to the package on Unix, and puts a script beside `node_modules` on Windows.
        for folder in (*program.parents[:_PACKAGE_DEPTH], location.parent / "node_modules" / (self.npm_package or "")):
            package = Workspace().data(folder / "package.json")
            if self.npm_package and package.get("name") == self.npm_package:
                return str(package.get("version"))
        # Native installers and Homebrew keep each release in a folder or file named for it.
        named = (_VERSION.fullmatch(part) for part in program.parts[-3:] if "node" not in program.parts)
        return next((found[1] for found in named if found), None)


def _bundle_version(app: Path) -> str | None:
    import plistlib

    with suppress(OSError, ValueError, KeyError):
        return str(plistlib.loads((app / "Contents/Info.plist").read_bytes())["CFBundleShortVersionString"])
    return None
