"""Fetch someone else's repository, and read its files straight from git's objects."""

import hashlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from workbench.errors import FileError, WorkbenchError
from workbench.files import git
from workbench.files.disk import files_in, locked
from workbench.files.masking import mask
from workbench.home import Home

__all__ = ["Store", "TreeItem"]

MAX_DOWNLOAD_BYTES = 500_000_000
TIMEOUT_SECONDS = 120

_KEPT_SECONDS = 30 * 86_400
_GIT_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "core.askPass=", "credential.interactive=false"),
    *("gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1"),
)
_GIT_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
}
_USERS_GIT_VARIABLES = ("GIT_SSL", "GIT_SSH", "GIT_CONFIG", "GIT_EXEC_PATH")


@dataclass(frozen=True)
class TreeItem:
    """A file or a link. `key` is what reads it: git's id, or its path in a plain folder."""

    mode: int
    size: int
    key: str


class Store:
    """A bare repository of ours for one URL. With no working tree, no filter, hook or submodule comes into play."""

    def __init__(self, home: Home, url: str) -> None:
        self._url = url
        self._folder = home.private_folder("sources") / hashlib.sha256(self._url.encode()).hexdigest()[:24]
        inherited = {k: v for k, v in os.environ.items() if k[:4] != "GIT_" or k.startswith(_USERS_GIT_VARIABLES)}
        self._environ = inherited | _GIT_VARIABLES | {"GIT_DIR": str(self._folder), "HOME": str(home.path)}

    def has(self, commit: str) -> bool:
        with suppress(FileError):
            return self._git("cat-file", "-t", commit) == b"commit\n"
        return False

    def download(self, ref: str) -> str:
        failure = f"cannot take {mask(self._url)}"
        busy = FileError(self._folder, f"{failure}: another workbench is still fetching it")
        try:
            with locked(self._folder.with_suffix(".lock"), TIMEOUT_SECONDS, busy):
                self._clear_up()
                try:
                    return self._fetch(ref)
                finally:
                    self._clear_up()
        except OSError as error:
            raise FileError(self._folder, f"{failure}: {error.strerror}") from None

    def _fetch(self, ref: str) -> str:
        self._git("init", "--quiet", "--bare", "--template=")
        kept_as = f"refs/fetched/{hashlib.sha256(ref.encode()).hexdigest()[:16]}"
        options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
        self._git("fetch", *options, "--", self._url, f"+{ref}:{kept_as}")
        self._check_size()
        return self._git("rev-parse", f"{kept_as}^{{commit}}").decode().strip()

    def _clear_up(self) -> None:
        """Remove stores long unused, and what a fetch cut short left, which would fill the disk or block the next."""
        for leftover in (*files_in(self._folder, "**/*.lock"), *files_in(self._folder, "objects/pack/tmp_*")):
            leftover.unlink()
        for other in files_in(self._folder.parent, "*"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(other)

    def entries(self, commit: str) -> Iterator[tuple[str, TreeItem]]:
        for line in self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            details, _, name = line.decode(errors="replace").partition("\t")
            mode, kind, key, size = details.split()
            if kind == "blob":
                yield name, TreeItem(int(mode, 8), int(size), key)

    def read(self, entries: list[TreeItem]) -> list[bytes]:
        output = self._git("cat-file", "--batch", given="".join(f"{entry.key}\n" for entry in entries).encode())
        contents, end = [], -1
        for entry in entries:
            start = output.index(b"\n", end + 1) + 1
            end = start + entry.size
            contents.append(output[start:end])
        return contents

    def _check_size(self) -> None:
        with suppress(FileNotFoundError):
            if sum(file.stat().st_size for file in self._folder.glob("objects/pack/*")) > MAX_DOWNLOAD_BYTES:
                shutil.rmtree(self._folder, ignore_errors=True)
                raise FileError(self._url, f"is larger than the limit of {MAX_DOWNLOAD_BYTES // 1_000_000} MB")

    def _git(self, *arguments: str, given: bytes | None = None) -> bytes:
        words = [*(word for setting in _GIT_SETTINGS for word in ("-c", setting)), *arguments]
        pipe, deadline = subprocess.PIPE, time.monotonic() + TIMEOUT_SECONDS
        try:
            # A session of its own has no terminal, so ssh cannot ask for anything either.
            process = subprocess.Popen(  # noqa: S603
                [git.program(), *words], env=self._environ, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise WorkbenchError(f"git cannot be run: {error.strerror}. Install it, or use a folder.") from None
        with process:
            try:
                while process.returncode is None:
                    try:
                        output, errors = process.communicate(given, timeout=TIMEOUT_SECONDS if given else 0.5)
                    except subprocess.TimeoutExpired:
                        self._check_size()
                        if time.monotonic() > deadline:
                            raise FileError(self._url, f"took more than {TIMEOUT_SECONDS} seconds") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        if process.returncode:
            said = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise FileError(self._url, f"cannot be fetched: {mask(said[:300])}")
        return output
