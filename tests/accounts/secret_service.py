"""Debian's gnome-keyring on a bus of its own, in a throwaway home."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager

import pytest

_SCRIPT = """
printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
until dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.NameHasOwner \
  string:org.freedesktop.secrets | grep -q true; do kill -0 $! || exit 1; sleep 0.05; done
echo "$DBUS_SESSION_BUS_ADDRESS"
read -r _
"""


@contextmanager
def secret_service(home):
    """Yield the variables with which a process reaches it."""
    if not all(map(shutil.which, ("gnome-keyring-daemon", "dbus-run-session", "dbus-send"))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Debian's gnome-keyring and dbus")
    with tempfile.TemporaryDirectory() as runtime:
        environ = {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": runtime}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = ["dbus-run-session", "--", "sh", "-c", _SCRIPT]
        with subprocess.Popen(command, env=environ, start_new_session=True, **pipes) as bus:
            try:
                address = bus.stdout.readline().strip()
                assert address, "the Secret Service did not start"
                yield {"DBUS_SESSION_BUS_ADDRESS": address}
            finally:
                os.killpg(bus.pid, signal.SIGTERM)
