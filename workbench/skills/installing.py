"""List the skills in a source, install some, and bring them up to date."""

import os
import posixpath
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workbench.agents.facets.skills import Definition
from workbench.context.fetching import Fetched, as_it_is, fetch, safe_name
from workbench.core.staging import Staging
from workbench.errors import FileError, WorkbenchError
from workbench.files.masking import mask
from workbench.files.swaps import Folder
from workbench.home import Home
from workbench.shared.tokens import estimate_tokens
from workbench.skills import origins
from workbench.skills.records import Offer, Offered, Update
from workbench.skills.survey import SKILL_FILE, definition_of, shared_folder

__all__ = ["check_updates", "offer", "stage_install", "stage_update"]

_PARALLEL_FETCHES = 8
_POWERS = {"hooks": "declares hooks, which run commands", "allowed-tools": "lets tools run without asking"}


def _skills_in(fetched: Fetched) -> dict[str, tuple[str, Definition]]:
    """Give each skill's folder and definition, by name. Of several with one name, the plainest folder's is kept."""
    files = [name for name in fetched.names(fetched.origin.subfolder) if posixpath.basename(name) == SKILL_FILE]
    try:
        contents = fetched.read_all(files)
    except FileError:
        contents = {}
    found: dict[str, tuple[str, Definition]] = {}
    for file in sorted(files, key=lambda name: (name.startswith("."), name.count("/"), name)):
        try:
            definition = definition_of(file, (contents.get(file) or fetched.read(file) or b"").decode())
        except FileError as error:
            definition = definition_of(file, "", f"{error}.")
        except UnicodeDecodeError:
            definition = definition_of(file, "", f"{file} is not UTF-8 text.")
        folder = posixpath.dirname(file)
        stem = Path(folder or fetched.origin.location).name.removesuffix(".git")
        found.setdefault("-".join(definition.name.split()) or stem, (folder, definition))
    return found


def _problem(name: str, definition: Definition) -> str | None:
    try:
        safe_name(name)
    except WorkbenchError as error:
        return str(error)
    return definition.unreadable


def offer(home: Home, source: str) -> Offer:
    fetched = fetch(source, home)
    skills = []
    for name, (folder, definition) in sorted(_skills_in(fetched).items()):
        tokens = estimate_tokens(definition.description), estimate_tokens(definition.matter.body)
        skills.append(Offered(name, folder, mask(definition.description), *tokens, _problem(name, definition)))
    if not skills:
        raise FileError(source, f"holds no {SKILL_FILE}")
    return Offer(source, fetched.revision, skills)


def stage_install(staging: Staging, fetched: Fetched, names: list[str], scope: str) -> dict[Path, Definition]:
    """Stage skills, and give their definitions by new folder. One that fails is noted; if all do, that is the error."""
    available, root = _skills_in(fetched), shared_folder(staging.home, scope)
    installed, failures = {}, []
    for name in dict.fromkeys(names):
        try:
            subfolder, definition, folder = _take(fetched, available, name, root)
        except WorkbenchError as error:
            failures.append(f"{name[:100]} is not installed: {str(error).rstrip('.')}.")
            continue
        staging.put(root / name, folder)
        origins.record(staging.files, staging.home, (scope, name), fetched, subfolder, folder)
        _warn(staging, name, definition, folder)
        staging.notes += fetched.notes(subfolder)
        installed[root / name] = definition
    if not installed:
        raise WorkbenchError(" ".join(failures) or f"Pick at least one of: {', '.join(available)}.")
    staging.failures += failures
    return installed


def _take(
    fetched: Fetched, available: dict[str, tuple[str, Definition]], name: str, root: Path
) -> tuple[str, Definition, Folder]:
    if name not in available:
        raise WorkbenchError("the source has no skill of that name")
    subfolder, definition = available[name]
    if problem := _problem(name, definition):
        raise WorkbenchError(problem)
    if os.path.lexists(root / name):
        raise FileError(root / name, "is already there; update or remove it")
    return subfolder, definition, fetched.folder(subfolder)


def _warn(staging: Staging, name: str, definition: Definition, folder: Folder) -> None:
    staging.risks += [
        f"{name} {power}, once it is used." for key, power in _POWERS.items() if key in definition.matter.fields
    ]
    if any(file.executable for file in folder.files.values()):
        staging.notes.append(f"{name} holds scripts. None is run now, but an agent that uses the skill may run them.")
    if flaw := definition.flaw():
        staging.notes.append(f"Some agents will skip {name}. {flaw}")


def _upstream(fetched: Fetched, installed: origins.Record) -> tuple[str, Folder]:
    subfolder = installed.subfolder
    if subfolder is None or fetched.read(posixpath.join(subfolder, SKILL_FILE)) is None:
        subfolder, _ = _skills_in(fetched).get(installed.name, (None, None))
    if subfolder is None:
        raise FileError(mask(installed.source), f"no longer holds {installed.name}")
    return subfolder, fetched.folder(subfolder)


def _hash_now(installed: origins.Record) -> str | None:
    folder = as_it_is(installed.folder)
    return origins.folder_hash(folder, installed.scope) if folder else None


def check_updates(home: Home, installed: dict[str, origins.Record]) -> list[Update]:
    """Compare skills with their origins. Each source is fetched once, and one that fails does not stop the rest."""

    def attempt(source: str) -> Fetched | WorkbenchError:
        try:
            return fetch(source, home)
        except WorkbenchError as error:
            return error

    def compare(file: str, record: origins.Record, fetched: Fetched | WorkbenchError) -> Update:
        if isinstance(fetched, WorkbenchError):
            return Update(record.name, file, mask(record.source), available=False, revision=None, error=str(fetched))
        try:
            latest = origins.folder_hash(_upstream(fetched, record)[1], record.scope)
        except WorkbenchError as error:
            return compare(file, record, error)
        is_new = latest not in {record.hash, _hash_now(record)}
        return Update(record.name, file, mask(record.source), is_new, fetched.revision, None)

    sources = sorted({record.source for record in installed.values()})
    with ThreadPoolExecutor(_PARALLEL_FETCHES) as pool:
        fetches = dict(zip(sources, pool.map(attempt, sources), strict=True))
    return [compare(file, record, fetches[record.source]) for file, record in installed.items()]


def stage_update(staging: Staging, installed: origins.Record, revision: str | None) -> None:
    home, name = staging.home, installed.name
    fetched = fetch(installed.source, home, revision=revision)
    subfolder, folder = _upstream(fetched, installed)
    latest, present = origins.folder_hash(folder, installed.scope), _hash_now(installed)
    if latest == installed.hash:
        return
    if present not in {installed.hash, latest}:
        staging.risks.append(f"{name} was edited after it was installed. The update replaces those edits.")
    staging.put(installed.folder, folder)
    origins.record(staging.files, home, (installed.scope, name), fetched, subfolder, folder)
    staging.notes += fetched.notes(subfolder)
    _warn(staging, name, definition_of(SKILL_FILE, folder.files[SKILL_FILE].content.decode(errors="replace")), folder)
