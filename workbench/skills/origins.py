"""Where installed skills came from, in the lock files that the `skills` installer and the Agents app also keep."""

import hashlib
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from workbench.context.records import file_finding, origin_findings
from workbench.core.records import Finding
from workbench.errors import FileError
from workbench.files.disk import real_path
from workbench.files.store import JsonStore
from workbench.files.swaps import File, Folder
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.skills.survey import SKILL_FILE, shared_folder

if TYPE_CHECKING:
    from workbench.context.fetching import Fetched

__all__ = ["Record", "findings", "folder_hash", "forget", "record", "records"]

_VERSIONS = {"user": 3, "project": 1}
_HASH_KEYS = {"user": "skillFolderHash", "project": "computedHash"}


def _commits(home: Home) -> JsonStore[dict[str, str]]:
    """Give our own store of each hash's commit, for which the lock files have no key."""
    return JsonStore(home.data / "skill-commits.json", "commits", dict[str, str])


@dataclass(frozen=True)
class Record:
    """One entry of a lock file. `subfolder` is None if the entry does not say where in its source the skill is."""

    name: str
    scope: str
    folder: Path
    source: str
    subfolder: str | None
    hash: str
    commit: str | None


def _lock_file(home: Home, scope: str) -> Path:
    if scope == "project":
        return home.project_root / "skills-lock.json"
    state = home.variable_path("XDG_STATE_HOME")
    return (state / "skills" if state else home.path / ".agents") / ".skill-lock.json"


def _scopes(home: Home) -> list[str]:
    return ["user", "project"] if home.has_project else ["user"]


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := data.get(key), dict) else {}


def records(home: Home) -> dict[str, Record]:
    """Read the lock files' entries, by the real path of each SKILL.md."""
    files, found = Workspace(), {}
    commits = _commits(home).known()
    for scope in _scopes(home):
        for name, entry in _table(files.data(_lock_file(home, scope)), "skills").items():
            is_plain = name == Path(name).name and name.strip(".") and name.isprintable()
            if not is_plain or not isinstance(entry, dict):
                continue
            # With the prefix, no folder that happens to be called owner/repo can stand in for it.
            prefix = "github:" if entry.get("sourceType") == "github" else ""
            source = prefix + str((not prefix and entry.get("sourceUrl")) or entry.get("source"))
            source += f"#{entry['ref']}" if entry.get("ref") else ""
            subfolder = posixpath.dirname(path) if isinstance(path := entry.get("skillPath"), str) else None
            folder, digest = shared_folder(home, scope) / name, str(entry.get(_HASH_KEYS[scope], ""))
            found[str(real_path(folder / SKILL_FILE))] = Record(
                name, scope, folder, source, subfolder, digest, commits.get(digest)
            )
    return found


def findings(home: Home) -> list[Finding]:
    found = origin_findings("skills", _commits(home))
    for file in (_lock_file(home, scope) for scope in _scopes(home)):
        try:
            _ = (document := Workspace().document(file)) and document.data
        except FileError as error:
            found.append(file_finding("skills", file, error.cause, "Its skills cannot be updated from here."))
    return found


def record(
    files: Workspace, home: Home, target: tuple[str, str], fetched: "Fetched", subfolder: str, folder: Folder
) -> None:
    """Stage the lock file's entry for an installed skill. `target` is its scope and its name."""
    (scope, name), origin = target, fetched.origin
    lock, digest = _lock_file(home, scope), folder_hash(folder, scope)
    entry = {
        "source": origin.github or origin.location,
        "sourceType": "github" if origin.github else "git" if origin.kind == "git" else "local",
        "ref": origin.ref or UNSET,
        "skillPath": posixpath.join(subfolder, SKILL_FILE),
        _HASH_KEYS[scope]: digest,
    }
    earlier = _table(_table(files.data(lock), "skills"), name)
    if scope == "user":
        # By the day, because a change must come out the same when it is applied as when it was reviewed.
        today = f"{datetime.now(UTC):%Y-%m-%d}T00:00:00.000Z"
        entry |= {"sourceUrl": origin.location, "installedAt": earlier.get("installedAt", today), "updatedAt": today}
    merged = {key: value for key, value in (earlier | entry).items() if value is not UNSET}
    _set(files, home, scope, name, merged)
    if fetched.revision:
        _commits(home).stage(files, digest, fetched.revision)


def forget(files: Workspace, home: Home, installed: Record) -> None:
    _set(files, home, installed.scope, installed.name, UNSET)


def _set(files: Workspace, home: Home, scope: str, name: str, entry: Any) -> None:
    file, version, private = _lock_file(home, scope), _VERSIONS[scope], scope == "user"
    document = files.document(file)
    if document and (other := document.data.get("version", version)) != version:
        raise FileError(file, f"is in version {other} of its format, and only version {version} can be written")
    files.set_value(file, ("version",), version, private=private)
    files.set_value(file, ("skills", name), entry, private=private)


def folder_hash(folder: Folder, scope: str) -> str:
    """Hash a skill as its lock file does: the user's by git's tree id, a project's by SHA-256 of names and content."""
    if scope == "user":
        return _tree_id(folder.files).hex()
    ordered = sorted(folder.files.items(), key=lambda item: (item[0].lower(), item[0].swapcase()))
    return hashlib.sha256(b"".join(name.encode(errors="replace") + file.content for name, file in ordered)).hexdigest()


def _tree_id(files: dict[str, File]) -> bytes:
    entries: dict[bytes, tuple[bytes, bytes]] = {}
    below: dict[str, dict[str, File]] = defaultdict(dict)
    for path, file in files.items():
        name, _, rest = path.partition("/")
        if rest:
            below[name][rest] = file
        else:
            mode = b"100755" if file.executable else b"100644"
            entries[name.encode(errors="replace")] = mode, _object_id(b"blob", file.content)
    entries |= {f"{name}/".encode(errors="replace"): (b"40000", _tree_id(inner)) for name, inner in below.items()}
    lines = (b"%s %s\0%s" % (mode, name.rstrip(b"/"), key) for name, (mode, key) in sorted(entries.items()))
    return _object_id(b"tree", b"".join(lines))


def _object_id(kind: bytes, content: bytes) -> bytes:
    return hashlib.sha1(b"%s %d\0%s" % (kind, len(content), content), usedforsecurity=False).digest()
