"""Keeps every test and notebook away from this machine's home, agent settings and keyring."""

import os
import tempfile

import keyring
import pytest
from keyring.backends import fail

_VARIABLE_PREFIXES = (
    *("AGENTS_", "ANTHROPIC_", "CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "GOOGLE_", "GROK_", "OPENAI_", "OPENCODE_"),
    *("ZIDANE_", "WORKBENCH_", "XDG_", "FLATPAK_", "JUPYTER", "IPYTHON", "APPDATA", "LOCALAPPDATA", "DBUS_", "GIT_"),
)


def _isolate(patch, home):
    for name in [name for name in os.environ if name.startswith(_VARIABLE_PREFIXES)]:
        patch.delenv(name)
    patch.setenv("HOME", str(home))
    patch.setenv("USERPROFILE", str(home))
    patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    keyring.set_keyring(fail.Keyring())


def pytest_configure(config):
    # Notebooks get no fixtures, so the whole run is isolated too. Their kernels see a sealed demo home.
    from workbench.demo import temporary_demo

    patch, folder = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
    _isolate(patch, folder.name)
    home, project = temporary_demo()
    patch.setenv("WORKBENCH_HOME", str(home))
    patch.setenv("WORKBENCH_PROJECT", str(project))
    config.add_cleanup(patch.undo)
    config.add_cleanup(folder.cleanup)


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path_factory):
    """What the user's own home is during a test."""
    home = tmp_path_factory.mktemp("own-home")
    _isolate(monkeypatch, home)
    monkeypatch.chdir(home)
    return home
