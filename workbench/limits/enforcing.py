"""Put the guard into an agent, take it out, and tell whether it is at work."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from pprint import pformat

from msgspec import structs

from workbench.agents import agents_with
from workbench.agents.contract import Agent
from workbench.agents.facets.guards import TIMEOUT_SECONDS, Guard, Launch
from workbench.agents.facets.usage import UsageReader
from workbench.agents.layers import load_stack
from workbench.errors import FileError
from workbench.files import disk
from workbench.files.masking import mask
from workbench.files.workspace import Workspace
from workbench.home import Home
from workbench.limits.guard_notes import FOLDER
from workbench.limits.records import Enforcement
from workbench.profile.document import PROFILE, limits_fault, user_file

__all__ = ["enforcement", "install", "launch_for", "remove"]

# The guard gives up before the agent would end it, so that it can leave word of that.
_PATIENCE_SECONDS = TIMEOUT_SECONDS - 5
# It has to work, and to say what went wrong, with no workbench left to import.
_SCRIPT = '''"""Agent Workbench's spending guard, format 1. Whatever goes wrong here, the prompt goes through."""

import gc
import os
import sys
import threading

PLACE = {place}
FAILURE = __file__ + ".failed"


def give_up(reason):
    try:
        with open(FAILURE, "w", encoding="utf-8", errors="replace") as file:
            file.write(reason)
    finally:
        os._exit(0)


threading.Timer({seconds}, give_up, ["it took over {seconds} seconds"]).start()
gc.disable()
os.environ["OPENBLAS_NUM_THREADS"] = "1"
try:
    from workbench.limits.guard import main

    main(PLACE)
    sys.stdout.flush()
    if sys.argv[1:] == ["prompt"] and os.path.exists(FAILURE):
        os.remove(FAILURE)
except Exception as error:
    # Other errors could quote the prompt.
    is_safe = isinstance(error, (ImportError, OSError)) or type(error).__module__ == "workbench.errors"
    give_up(str(error) if is_safe else type(error).__name__)
finally:
    os._exit(0)
'''


class _WatchedEnvironment(Mapping[str, str]):
    """An environment that keeps the variables which were asked for."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self.used: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        return self.used.setdefault(name, self._environ[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._environ)

    def __len__(self) -> int:
        return len(self._environ)


def launch_for(home: Home, agent: Agent) -> Launch:
    # One environment has several names for its Python; the plainest keeps the hook the same from all of them.
    plain = Path(sys.executable).with_name("python")
    python = plain if plain.exists() and plain.samefile(sys.executable) else sys.executable
    return Launch(str(python), home.data / FOLDER / f"workbench-guard-{agent.id}.py")


def _script(home: Home, agent: Agent) -> str:
    """Write the guard's script, with the variables that say where agents log, which another agent may not have."""
    environ = _WatchedEnvironment(home.environ)
    watched = replace(home, environ=environ)
    _ = watched.data, [reader.folders(watched) for _, reader in agents_with(UsageReader)]
    place = {
        "agent": agent.id,
        "home": str(home.path),
        "platform": home.platform,
        "environ": environ.used,
        "system_root": home.system_root and str(home.system_root),
    }
    return _SCRIPT.format(place=pformat(place), seconds=_PATIENCE_SECONDS)


def install(home: Home, files: Workspace, agent: Agent, guard: Guard) -> None:
    launch = launch_for(home, agent)
    files.set_text(launch.script, _script(home, agent))
    guard.install(home, files, launch)


def remove(home: Home, files: Workspace, agent: Agent, guard: Guard) -> None:
    launch = launch_for(home, agent)
    guard.remove(home, files, launch)
    files.set_text(launch.script, None)


def enforcement(home: Home, agent: Agent, guard: Guard) -> Enforcement:
    """Tell from the files alone whether an agent is held to the limits. Nothing is run."""
    files, launch = Workspace(), launch_for(home, agent)
    found = Enforcement(
        agent.id, agent.name, "not enforced", None, str(guard.file(home)), guard.ends_runs, guard.caveat
    )
    try:
        if not (guard.is_installed(home, files, launch) or disk.exists(launch.script)):
            return found
        reason = _obstacle(home, files, agent, guard, launch) or _profile_fault(home, files)
    except FileError as error:
        reason = str(error)
    return structs.replace(found, state="off" if reason else "on", reason=reason and mask(reason))


def _obstacle(home: Home, files: Workspace, agent: Agent, guard: Guard, launch: Launch) -> str | None:
    settings = load_stack(agent, home, files)
    for layer in settings.layers:
        if layer.spec.file == guard.file(home) and layer.exists and layer.inactive:
            return f"{layer.spec.name} is not loaded: {layer.inactive.rstrip('.')}"
    if not guard.is_installed(home, files, launch):
        return f"its hook is no longer in {guard.file(home)}; enforce again"
    if not disk.exists(launch.script):
        return f"the guard's program, {launch.script}, is gone; enforce again"
    if reason := guard.obstacle(home, files, launch, settings):
        return reason
    fresh = Workspace()
    install(home, fresh, agent, guard)
    if rewrites := fresh.rewrites():
        return f"{rewrites[0].file} was edited, or set up by another installation, and may not work; enforce again"
    failure = disk.read_text(Path(f"{launch.script}.failed"))
    return None if failure is None else f"the guard failed at its last prompt ({failure})"


def _profile_fault(home: Home, files: Workspace) -> str | None:
    # This puts the approved copy in place of a profile that waits.
    PROFILE.layers(home, files)
    fault = limits_fault(files, user_file(home))
    return fault and f"{user_file(home)} {fault}"
