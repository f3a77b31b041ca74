"""Read a package from an npm registry, into memory. Nothing in it is run, and npm itself is not needed."""

import base64
import gzip
import hashlib
import io
import json
import re
import tarfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from workbench.context import fetching
from workbench.errors import FileError, WorkbenchError
from workbench.files import disk
from workbench.files.downloading import download
from workbench.files.keys import lookup
from workbench.files.masking import mask
from workbench.files.swaps import File, Folder
from workbench.home import Home

__all__ = ["PREFIX", "Package", "fetch_package"]

PREFIX = "npm:"
TIMEOUT_SECONDS = 60

_PUBLIC_REGISTRY = "https://registry.npmjs.org"
_SPEC = re.compile(r"(?P<name>(?:(?P<scope>@\w[\w.-]*)/)?\w[\w.-]*)(?:@(?P<wanted>\w[\w.+-]*))?", re.ASCII)


@dataclass(frozen=True)
class Package:
    """One version's files."""

    name: str
    version: str
    files: Folder


def fetch_package(spec: str, home: Home, version: str | None = None) -> Package:
    """Fetch the package that `spec` names, with `@` and an exact version or a tag. `version` overrides that."""
    if not (parts := _SPEC.fullmatch(spec)):
        raise WorkbenchError(f"{mask(spec)!r} is not an npm package: give NAME, NAME@VERSION or NAME@TAG.")
    registry, name = _registry(home, parts["scope"]), parts["name"]
    if version is None:
        wanted = parts["wanted"] or "latest"
        tagged = lookup(_metadata(registry, name), ("dist-tags", wanted))
        version = tagged if isinstance(tagged, str) else wanted
    return _release(registry, name, version)


def _registry(home: Home, scope: str | None) -> str:
    """Give the registry that the user has set. A project's own .npmrc is someone else's text, and is not read."""
    text = (disk.read_text(home.path / ".npmrc") or "").removeprefix("\ufeff")
    config = dict(re.findall(r"""(?m)^[ \t]*([^\s=]+)[ \t]*=[ \t]*["']?([^\s"']+)""", text))
    variables = {name.lower(): value for name, value in home.environ.items()}
    chosen = config.get(f"{scope}:registry") or variables.get("npm_config_registry") or config.get("registry")
    return (chosen or _PUBLIC_REGISTRY).rstrip("/")


def _metadata(registry: str, name: str) -> Any:
    try:
        return json.loads(_download(f"{registry}/{quote(name, safe='@')}", "application/vnd.npm.install-v1+json"))
    except (ValueError, RecursionError):
        raise FileError(mask(registry), "did not answer as an npm registry") from None


# A review and its apply each need the package, and a published version never changes.
@lru_cache(maxsize=2)
def _release(registry: str, name: str, version: str) -> Package:
    label, dist = f"{name}@{version}", lookup(_metadata(registry, name), ("versions", version, "dist"))
    if not isinstance(url := lookup(dist, ("tarball",)), str):
        raise FileError(label, "is not a published version or tag")
    if registry.startswith("https:") and not url.startswith("https:"):
        raise FileError(label, "is offered only over an insecure connection")
    tarball = _download(url, "*/*")
    _verify(label, tarball, dist)
    return Package(name, version, _unpack(label, tarball))


def _download(url: str, accept: str) -> bytes:
    return download(url, fetching.MAX_FOLDER_BYTES, TIMEOUT_SECONDS, accept)


def _too_large(label: str) -> FileError:
    limits = f"{fetching.MAX_FOLDER_BYTES // 1_000_000} MB and {fetching.MAX_FOLDER_FILES:,} files"
    return FileError(label, f"is past the limit of {limits}")


def _verify(label: str, tarball: bytes, dist: dict[str, Any]) -> None:
    claims = str(dist.get("integrity", "")).split()
    algorithm = next((name for name in ("sha512", "sha256") if any(claim.startswith(name) for claim in claims)), None)
    if algorithm:
        matches = f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, tarball).digest()).decode()}" in claims
    else:
        matches = hashlib.sha1(tarball).hexdigest() == dist.get("shasum")  # noqa: S324 - all that old packages have
    if not matches:
        raise FileError(label, "does not match the registry's checksum")


def _unpack(label: str, tarball: bytes) -> Folder:
    files: dict[str, File] = {}
    try:
        # Bounded before tarfile sees it, since a header alone can claim any size.
        plain = gzip.GzipFile(fileobj=io.BytesIO(tarball)).read(fetching.MAX_FOLDER_BYTES + 1)
        if len(plain) > fetching.MAX_FOLDER_BYTES:
            raise _too_large(label)
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as archive:
            for member in archive:
                parts = [part for part in member.name.replace("\\", "/").split("/") if part not in {"", "."}][1:]
                if member.isdir() or ".git" in map(str.lower, parts):
                    continue
                if not member.isreg() or member.issparse() or not (stream := archive.extractfile(member)):
                    raise FileError(label, f"holds {member.name!r}, which is not a plain file")
                files["/".join(parts)] = File(stream.read(), bool(member.mode & 0o100))
                if len(files) > fetching.MAX_FOLDER_FILES:
                    raise _too_large(label)
    except (OSError, EOFError, zlib.error, tarfile.TarError):
        raise FileError(label, "is not a gzipped tar archive") from None
    return Folder(files)
