"""How an agent is made to ask the spending guard, and how it is told no."""

import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from msgspec import UNSET

from workbench.agents.facets import Facet
from workbench.errors import FileError
from workbench.files.keys import KeyPath, items_at, lookup, with_value
from workbench.files.workspace import Workspace
from workbench.home import Home

if TYPE_CHECKING:
    from workbench.agents.layers import Stack

__all__ = ["TIMEOUT_SECONDS", "CommandHooks", "Guard", "Launch", "Limiting", "Moment", "prune", "switched_off"]

Moment = Literal["prompt", "step"]
"""Before a user's prompt is sent, or between two requests of a running turn."""

# Long enough for a first read of gigabytes of logs. Past it, the prompt goes through.
TIMEOUT_SECONDS = 30
# PowerShell also ends a string at a curly quote.
_SPECIAL_IN_POWERSHELL = re.compile('[`$"\u201c-\u201e]')


@dataclass(frozen=True)
class Launch:
    """The guard's program for one agent. It takes the moment as its argument."""

    python: str
    script: Path

    @property
    def arguments(self) -> list[str]:
        # The agent's environment and working folder are a project's to set, so neither may supply modules.
        return [self.python, "-E", "-P", str(self.script)]

    @property
    def mark(self) -> str:
        """What tells our hook from the user's own, wherever it was installed from."""
        return self.script.name


class Limiting(Facet):
    """An agent that has something to do with spending limits."""

    module = "guards"
    own_limits: ClassVar[tuple[str, ...]] = ()
    """The keys of the limits that it keeps by itself, over its own spend."""
    workflow_cap: ClassVar[str | None] = None
    """Which of them caps its running workflows."""


class Guard(Limiting, ABC):
    """An agent whose prompts can be refused."""

    ends_runs: ClassVar[bool] = True
    """Whether a running turn can be ended too."""
    caveat: ClassVar[str] = ""
    consent: ClassVar[str | None] = None
    """What the user agrees to, in the agent's own terms, by installing the guard."""

    @abstractmethod
    def file(self, home: Home) -> Path:
        """Where the hook goes."""

    @abstractmethod
    def install(self, home: Home, files: Workspace, launch: Launch) -> None:
        """Stage the hook, or bring it up to date, leaving the user's own as they are."""

    @abstractmethod
    def remove(self, home: Home, files: Workspace, launch: Launch) -> None: ...

    @abstractmethod
    def is_installed(self, home: Home, files: Workspace, launch: Launch) -> bool: ...

    @abstractmethod
    def obstacle(self, home: Home, files: Workspace, launch: Launch, settings: "Stack") -> str | None:
        """Why the agent would not run the installed hook, in the home's working folder."""

    @abstractmethod
    def refusal(self, moment: Moment, reason: str) -> dict[str, Any]:
        """What the guard prints to stop the agent. It never does so by its exit status."""


class CommandHooks(Guard):
    """A guard that is installed as shell commands under `hooks.EVENT[].hooks[]` of a JSON file."""

    events: ClassVar[Mapping[Moment, str]]
    timeout: ClassVar[int] = TIMEOUT_SECONDS

    def command(self, home: Home, launch: Launch, moment: Moment) -> str:
        """Give the shell line that runs the guard and always succeeds."""
        # Python exits 2 without its script and a shell 127 without Python, and both can block the agent.
        if home.platform == "windows":
            return f"& {' '.join(map(_for_powershell, [*launch.arguments, moment]))}; exit 0"
        return f"{shlex.join([*launch.arguments, moment])} 2>/dev/null || exit 0"

    def handler(self, home: Home, launch: Launch, moment: Moment) -> dict[str, Any]:
        return {"type": "command", "command": self.command(home, launch, moment), "timeout": self.timeout}

    def places(self, home: Home, files: Workspace, launch: Launch, event: str) -> list[tuple[int, int]]:
        """The group and the place in it of each of our handlers."""
        return [
            (number, place)
            for number, group in enumerate(items_at(files.data(self.file(home)), ("hooks", event)))
            for place, handler in enumerate(items_at(group, ("hooks",)))
            if launch.mark in str([lookup(handler, ("command",)), lookup(handler, ("args",))])
        ]

    def is_installed(self, home: Home, files: Workspace, launch: Launch) -> bool:
        return any(self.places(home, files, launch, event) for event in self.events.values())

    def install(self, home: Home, files: Workspace, launch: Launch) -> None:
        file = self.file(home)
        for moment, event in self.events.items():
            handler, data = self.handler(home, launch, moment), files.data(file)
            groups = lookup(data, ("hooks", event))
            if not isinstance(data.get("hooks", {}), dict) or not (groups is UNSET or isinstance(groups, list)):
                raise FileError(file, f"hooks.{event} is not a list of hooks; repair it first")
            if places := self.places(home, files, launch, event):
                group, place = places[0]
                files.set_value(file, ("hooks", event), with_value(groups, (group, "hooks", place), handler))
            else:
                files.set_value(file, ("hooks", event), [*(groups or ()), {"hooks": [handler]}])

    def remove(self, home: Home, files: Workspace, launch: Launch) -> None:
        file = self.file(home)
        # A file that cannot be read may still hold the hook, so that is an error and not "nothing to remove".
        if not (document := files.document(file)) or not document.data:
            return
        for event in self.events.values():
            for group, place in reversed(self.places(home, files, launch, event)):
                path: KeyPath = ("hooks", event, group, "hooks", place)
                is_alone = len(items_at(files.data(file), path[:-1])) == 1
                prune(files, file, path[:3] if is_alone else path)


def prune(files: Workspace, file: Path, path: KeyPath) -> None:
    """Remove a value, and the lists and tables that held nothing else."""
    while len(path) > 1 and len(lookup(files.data(file), path[:-1])) == 1:
        path = path[:-1]
    files.set_value(file, path, UNSET)


def switched_off(settings: "Stack", path: KeyPath, by: object) -> str | None:
    """Which file gives a setting the value that turns hooks off, if the setting has it."""
    if lookup(settings.merged, path) is not by:
        return None
    holder = next(layer for layer in reversed(settings.active) if lookup(layer.taken, path) is by)
    return f"{holder.spec.name} sets {'.'.join(map(str, path))} to {json.dumps(by)}"


def _for_powershell(word: str) -> str:
    return '"' + _SPECIAL_IN_POWERSHELL.sub(r"`\g<0>", word.replace("\\", "/")) + '"'
