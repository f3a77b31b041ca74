"""The copy of a replaced folder that waits for an undo, and which of its files are encrypted there."""

import re
import shutil
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workbench.errors import FileError
from workbench.files import disk
from workbench.files.document import Document, syntax_of
from workbench.files.masking import document_secrets
from workbench.files.sealing import Seal

__all__ = ["Gaps", "Secrets", "copy_tree", "fill_gaps", "holds_secrets", "transcribe"]

_CREDENTIAL_FILE = re.compile(
    r"""(?ix) \.env(?:\..*)? | .*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore) | id_(?:rsa|dsa|ecdsa|ed25519)
    | \.(?:envrc|npmrc|yarnrc|netrc|pypirc|pgpass|git-credentials) | credentials"""
)
_SETTINGS_SUFFIXES = {"", ".json", ".jsonc", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties"}
_EXAMPLE_SUFFIXES = {".example", ".sample", ".template"}
# These name packages such as "cookie" and "jsonwebtoken", whose versions are no secrets.
_PACKAGES = {"node_modules", "package.json", "package-lock.json", "pnpm-lock.yaml"}

Gaps = list[tuple[int, int]]
"""Version 1 of the journal cut secrets out of a kept file: where each started, and its number among `values`."""


class Secrets(NamedTuple):
    """What the undo of one change needs beyond its record."""

    values: list[str]
    """The replaced texts that the record refers to by number."""
    seal: Seal


def holds_secrets(file: Path) -> bool:
    """Say whether a file of keys, variables or settings has a secret. Code and prose are too full of lookalikes."""
    if file.suffix in _EXAMPLE_SUFFIXES or not _PACKAGES.isdisjoint(file.parts):
        return False
    if _CREDENTIAL_FILE.fullmatch(file.name):
        return True
    try:
        text = disk.read_text(file) if file.suffix.lower() in _SETTINGS_SUFFIXES else None
    except FileError:
        return False
    return bool(text and document_secrets(Document(file.name, text, syntax_of(file)), certain=True))


def copy_tree(source: Path, target: Path, copy_file: Callable[[Path, Path], object]) -> None:
    """Copy a folder, a file or a link. Links stay links."""
    if source.is_symlink():
        shutil.copy2(source, target, follow_symlinks=False)
    elif source.is_dir():
        shutil.copytree(
            source, target, symlinks=True, copy_function=lambda one, other: copy_file(Path(one), Path(other))
        )
    else:
        copy_file(source, target)


def transcribe(source: Path, target: Path, content: bytes) -> None:
    """Write a copy of `source` that has its mode and times, but other content."""
    target.touch(stat.S_IRUSR | stat.S_IWUSR)
    target.write_bytes(content)
    shutil.copystat(source, target)


def fill_gaps(content: bytes, gaps: Gaps, values: list[str]) -> bytes:
    text = content.decode()
    for start, number in gaps:
        text = text[:start] + values[number] + text[start:]
    return text.encode()
