"""The only reads and writes of configuration files."""

import os
import shutil
import stat
import uuid
from contextlib import suppress
from pathlib import Path

from workbench.errors import FileError

__all__ = ["MAX_BYTES", "check_writable", "missing_folders", "read_text", "real_path", "write_text", "write_whole"]

MAX_BYTES = 20_000_000


def real_path(file: Path) -> Path:
    """Where links lead. Unlike `Path.resolve` before Python 3.13, a link loop is left for the read to report."""
    return Path(os.path.realpath(file))


def read_text(file: Path) -> str | None:
    """The text with its line endings and byte-order mark intact, or None if there is no such file."""
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(file, "is not a regular file")
        if status.st_size > MAX_BYTES:
            raise FileError(file, f"is larger than the limit of {MAX_BYTES // 1_000_000} MB")
        return file.read_bytes().decode()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(file, f"is not UTF-8 text (line {line}); save it as UTF-8", line) from None
    except OSError as error:
        raise FileError(file, f"cannot be read: {error.strerror}") from error


def missing_folders(file: Path) -> list[Path]:
    """The folders that writing `file` would create, deepest first."""
    return [folder for folder in real_path(file).parents if not folder.exists()]


def check_writable(file: Path) -> None:
    """Replacing a file needs no permission on it, so respect a read-only one here."""
    target = real_path(file)
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise FileError(file, "is read-only" if target == file else f"links to {target}, which is read-only")


def write_text(file: Path, text: str | None, *, private: bool = True) -> None:
    """Replace the file in one step, keeping its links, mode and owner. None deletes it."""
    target = real_path(file)
    try:
        if text is None:
            target.unlink(missing_ok=True)
        elif target.exists() and target.stat().st_nlink > 1:
            _overwrite(target, text.encode())
        else:
            _replace(target, text.encode(), 0o600 if private else 0o666)
    except OSError as error:
        raise FileError(file, f"cannot be written: {error.strerror}") from error


def write_whole(file: Path, content: bytes) -> None:
    """Write a file of our own making, all or nothing."""
    try:
        _replace(real_path(file), content, 0o600)
    except OSError as error:
        raise FileError(file, f"cannot be written: {error.strerror}") from None


def _replace(target: Path, content: bytes, new_mode: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    existing = target.stat() if target.exists() else None
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(scratch, flags, 0o600 if existing else new_mode), "wb") as stream:
            if existing:
                with suppress(PermissionError, AttributeError):
                    os.chown(scratch, existing.st_uid, existing.st_gid)
                shutil.copystat(target, scratch)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _overwrite(target: Path, content: bytes) -> None:
    """A rename would part a file from its hard links, so this one is written in place."""
    with target.open("r+b") as stream:
        # Grow it first with blanks, which are harmless: a full disk then fails before any text is replaced.
        stream.write(b" " * (len(content) - stream.seek(0, os.SEEK_END)))
        stream.flush()
        stream.seek(0)
        stream.write(content)
        stream.truncate()
        os.fsync(stream.fileno())
