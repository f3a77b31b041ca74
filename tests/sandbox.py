"""A throwaway home with one repository in it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import Workbench
from workbench.core.declaring import action
from workbench.features import ThisComputer
from workbench.home import Home

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference material in ../shared is not here")
needs_a_user = pytest.mark.skipif(sys.platform != "linux", reason="root is stripped of its rights with setpriv")
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.name == "posix" and os.geteuid() == 0)

CLAUDE = "~/.claude/settings.json"
CODEX = "~/.codex/config.toml"
GEMINI = "~/.gemini/settings.json"
OPENCODE = "~/.config/opencode/opencode.json"
ZED = "~/.config/zed/settings.json"
ZIDANE = "~/.local/state/zidane/state.json"


def declare(monkeypatch, service, stage):
    """Give a service one more action for a test, named `put`."""
    declared = action(stage)
    declared.__set_name__(service, "stage_put")
    monkeypatch.setattr(service, "stage_put", declared, raising=False)
    return declared


class Sandbox:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "dev"
        self.project = self.home / "work/shop"
        self.project.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    @property
    def wb(self):
        """A sealed Linux home. Each is new, as after a restart."""
        return self.at()

    def at(self, folder="."):
        return Workbench.over(ThisComputer(Home(self.home, self._folder(folder), "linux")))

    def unsealed(self, folder=".", platform="linux", system_root=None, **environ):
        """As the user's own home: with variables, a system root of its own, and the keyring."""
        home = Home(self.home, self._folder(folder), platform, environ, system_root or self.root / "system")
        return Workbench.over(ThisComputer(home))

    def _folder(self, name):
        self.path(name).mkdir(parents=True, exist_ok=True)
        return self.path(name).resolve()

    def path(self, name):
        """`~/x` is in the home; any other relative path is in the project."""
        name = str(name)
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def write(self, name, content):
        file = self.path(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2) + "\n"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def read(self, name):
        return self.path(name).read_bytes().decode()

    def json(self, name):
        return json.loads(self.read(name))

    def git(self, *arguments):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *identity, *map(str, arguments)], cwd=self.project, check=True, capture_output=True)

    def command(self, *arguments):
        """Run `workbench ARGUMENTS` in a process of its own, and give what it printed."""
        command = [sys.executable, "-m", "workbench.cli", *map(str, arguments), "--home", self.home]
        return subprocess.check_output([*command, "--project", self.project], text=True)

    def stored(self):
        """Everything in the workbench's own folder, as bytes."""
        files = (self.home / ".local/share/agent-workbench").rglob("*")
        return b"".join(file.read_bytes() for file in files if file.is_file())
