"""How an adapter says which instruction files its agent loads."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from workbench.agents.contract import Agent
from workbench.agents.facets import Facet
from workbench.errors import FileError
from workbench.files import disk
from workbench.files.disk import files_in, is_dir
from workbench.files.keys import lookup, parse_key
from workbench.home import Home

__all__ = [
    "AddImport",
    "AddLink",
    "AddToSetting",
    "Instructions",
    "Part",
    "Route",
    "Surroundings",
    "Tree",
    "first_of",
    "model_of",
]

_NOT_SEARCHED = {"node_modules", "venv", "__pycache__", "target", "dist", "build"}
_NESTED_NAMES = {"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "CONTEXT.md"}
_MAX_ENTRIES = 1_000_000
_LONGEST_PATH = 4_096


@dataclass(frozen=True)
class Part:
    """One source of instructions. With a `reason`, its `text` is not in the first request."""

    file: Path | None
    scope: str
    text: str
    kind: str = "instructions"
    label: str = ""
    """What to call a part that is no file."""
    reason: str | None = None
    later: bool = False
    """Whether it may still load later in the conversation."""
    is_fault: bool = False
    """Whether someone probably meant it to load."""
    via: Path | None = None
    lost_bytes: int = 0
    lost_from_line: int | None = None

    def skipped(self, reason: str, *, later: bool = False, is_fault: bool = False) -> "Part":
        return self if self.reason else replace(self, reason=reason, later=later, is_fault=is_fault)

    def cut_to(self, kept: str) -> "Part":
        """The part with only its beginning sent."""
        lost = len(self.text.encode()) - len(kept.encode())
        return replace(self, text=kept, lost_bytes=lost, lost_from_line=kept.count("\n") + 1) if lost else self


def _is_searched(name: str) -> bool:
    return name not in _NOT_SEARCHED and not name.startswith(".")


class Tree:
    """The instruction files below a folder, searched once for all agents."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    @cached_property
    def files(self) -> list[Path]:
        found, pending, seen = [], [str(self._folder)] if self._folder else [], 0
        while pending and seen < _MAX_ENTRIES:
            try:
                with os.scandir(pending.pop()) as entries:
                    for entry in entries:
                        seen += 1
                        if entry.name in _NESTED_NAMES:
                            found.append(Path(entry.path))
                        elif entry.is_dir(follow_symlinks=False) and _is_searched(entry.name):
                            pending.append(entry.path)
            except OSError:
                continue
        return sorted(file for file in found if file.parent != self._folder)


@dataclass(frozen=True)
class Surroundings:
    """What a rule can look at: the home, the agent's merged settings, and files."""

    home: Home
    settings: dict[str, Any]
    tree: Tree
    admits: Callable[[Path], bool] = lambda _: True
    """Which files may be parts."""

    def setting(self, key: str, default: Any) -> Any:
        """Give a setting's value if it is of the default's type, and otherwise the default."""
        value = lookup(self.settings, parse_key(key))
        return value if isinstance(value, type(default)) else default

    def texts(self, key: str, default: list[str] | None = None) -> list[str]:
        """Those items of a list that could be a name or a path."""
        texts = (item for item in self.setting(key, default or []) if isinstance(item, str))
        return [text for text in texts if "\0" not in text and len(text) <= _LONGEST_PATH]

    def is_on(self, variable: str) -> bool:
        return self.home.environ.get(variable, "").lower() in {"1", "true"}

    def part(self, file: Path, scope: str, kind: str = "instructions") -> Part | None:
        """Read a file as a part, or give None if there is no such file within reach."""
        home = self.home
        if home.sealed and not (file.is_relative_to(home.path) or file.is_relative_to(home.project_root)):
            return None
        if not self.admits(file):
            return None
        try:
            text = disk.read_text(file)
        except FileError as error:
            # In a folder that is closed to us, it is not even known to be there.
            is_there = os.path.lexists(file) and not is_dir(file)
            return Part(file, scope, "", kind, reason=f"It {error.cause}.", is_fault=True) if is_there else None
        except ValueError:
            return None
        return None if text is None else Part(file, scope, text.removeprefix("\ufeff"), kind)

    def parts(self, files: Iterable[Path], scope: str, kind: str = "instructions") -> list[Part]:
        return [part for file in files if (part := self.part(file, scope, kind))]

    def in_project(self, *names: str) -> list[Part]:
        """Files at the top of the project; a name may be a glob."""
        root = self.home.project_root
        files = (file for name in names for file in (files_in(root, name) if "*" in name else [root / name]))
        return self.parts(files, "project") if self.home.has_project else []

    def below(self, *names: str) -> list[Part]:
        return self.parts((file for file in self.tree.files if file.name in names), "project")


def first_of(parts: list[Part], *, is_fault: bool = False) -> Iterator[Part]:
    """Mark all parts but the first as skipped, for an agent that loads only one."""
    yield from parts[:1]
    for part in parts[1:]:
        yield part.skipped(f"{parts[0].file} is read instead.", is_fault=is_fault)


@dataclass(frozen=True)
class AddLink:
    """Make this path, which is free, a link to the shared file."""

    path: Path


@dataclass(frozen=True)
class AddImport:
    """Add a line to this file."""

    file: Path
    line: str


@dataclass(frozen=True)
class AddToSetting:
    """Add an item to this list setting."""

    key: str
    item: str


Route = AddLink | AddImport | AddToSetting


class Instructions(Facet, ABC):
    """One agent's rules for instruction files."""

    module = "instructions"
    names: ClassVar[tuple[str, ...]] = ("AGENTS.md",)
    """The file names that it looks for, to explain why another file is not read."""
    model_key: ClassVar[str] = "model"
    usual_model: ClassVar[str] = ""
    """Whose tokenizer to assume while no model is set."""

    @abstractmethod
    def parts(self, surroundings: Surroundings) -> Iterable[Part]:
        """Give the instructions in the order sent, with the files that the agent finds but does not load."""

    def routes(self, surroundings: Surroundings, shared: Path, scope: str) -> list[Route] | str:  # noqa: ARG002
        """How a shared AGENTS.md that it does not load yet could reach it, or why it cannot."""
        return "it has no way to take another file"

    def system_prompt_files(self, surroundings: Surroundings) -> list[Path]:  # noqa: ARG002
        """Where a file would replace its built-in prompt."""
        return []

    def skill_listing(self, parts: list[Part]) -> tuple[int, str | None]:
        """Where among the parts the list of skills is sent, and why it is not, if so."""
        return len(parts), None

    @staticmethod
    def link_if_free(path: Path) -> list[Route] | str:
        return f"it reads only {path}, which is a file of your own" if os.path.lexists(path) else [AddLink(path)]


def model_of(agent: Agent, settings: dict[str, Any]) -> str:
    """The model whose tokens to count for an agent."""
    facet = agent.facet(Instructions)
    if facet is None:
        return ""
    chosen = lookup(settings, parse_key(facet.model_key))
    return chosen if chosen and isinstance(chosen, str) else facet.usual_model
