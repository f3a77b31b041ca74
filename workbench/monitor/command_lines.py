"""See through interpreters and package runners to the program that a command line runs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.agents.contract import Agent

__all__ = ["Command", "agent_running", "command_of"]

_SHELLS = {"sh", "bash", "zsh", "dash", "fish", "cmd", "pwsh", "powershell"}
_INTERPRETER = re.compile(r"node(?:js)?|bun|deno|tsx|python[\d.]*w?|pypy[\d.]*|ruby")
_RUNNERS = (
    *(("npx",), ("bunx",), ("uvx",), ("npm", "exec"), ("bun", "x"), ("pnpm", "dlx"), ("yarn", "dlx")),
    *(("pipx", "run"), ("uv", "tool", "uvx"), ("uv", "tool", "run"), ("uv", "run")),
)
_TAKES_A_VALUE = {"-r", "--require", "--import", "--loader", "-W", "-X"}
_RUNNER_TAKES_A_VALUE = {"-p", "--package", "--from", "--with", "--python", "--directory", "--project", "--registry"}
_INLINE = {"-c", "-lc", "-e", "--eval"}
_SUFFIX = re.compile(r"(?:-cli\.js|\.exe|\.cmd)$")
_PACKAGE = re.compile(r".*/node_modules/((?:@[^/]+/)?[^/.][^/]*)/")
_RELEASE_FOLDER = re.compile(r"/([^/]+)/versions/[^/]+(?:/[^/]+)?$")
_VERSION = re.compile(r"(?<=.)(?:@|==)[^/]*$")
_PLATFORM = re.compile(r"-(?:(?:x86_64|aarch64)-|(?:linux|darwin|win32|windows)-).*")
_LANGUAGE_SERVER = re.compile(
    r"language-?server|langserver|(?:^|-)lsp(?:$|-)|^(?:rust-analyzer|gopls|clangd|pylsp|tsserver|vtsls|jdtls|zls)\b"
)


@dataclass(frozen=True)
class Command:
    """The program that a command line runs. `names` are all the ways to know it: its path, command and package."""

    title: str
    names: frozenset[str]
    arguments: tuple[str, ...] = ()
    is_wrapped: bool = False
    """Whether a shell, an interpreter or a runner runs it, so that it may only be there to start another."""

    def is_same_as(self, other: "Command") -> bool:
        return self.arguments == other.arguments and not self.names.isdisjoint(other.names)

    @property
    def is_language_server(self) -> bool:
        return bool(_LANGUAGE_SERVER.search(self.title))


def command_of(words: Sequence[str]) -> Command:
    # A program that sets its own title leaves one string, padded with empty ones.
    words = [word for word in words if word]
    if len(words) == 1 and " " in words[0] and not os.path.isabs(words[0]):  # noqa: PTH117 - it is any system's path
        words = words[0].split()
    if not words:
        return Command("", frozenset())
    first = _base(words[0])
    for runner in _RUNNERS:
        if (first, *words[1 : len(runner)]) == runner and (rest := _operands(words[len(runner) :], is_runner=True)):
            return replace(command_of([_VERSION.sub("", rest[0]), *rest[1:]]), is_wrapped=True)
    if first in _SHELLS or _INTERPRETER.fullmatch(first):
        return _interpreted(first, words[1:])
    return Command(first, _names(words[0]), tuple(words[1:]))


def _interpreted(interpreter: str, words: Sequence[str]) -> Command:
    rest = _operands(words[1:] if words[:1] == ["run"] else words, is_runner=False)
    if not rest:
        return Command(interpreter, frozenset({interpreter}))
    if _INLINE.intersection(words[: len(words) - len(rest)]):
        return Command(interpreter, frozenset({f"-c {rest[0]}"}), tuple(rest[1:]), is_wrapped=True)
    is_runner = any(_base(rest[0]) == runner[0] for runner in _RUNNERS)
    inner = command_of(rest) if is_runner else Command(_base(rest[0]), _names(rest[0]), tuple(rest[1:]))
    return replace(inner, is_wrapped=True)


def _operands(words: Sequence[str], *, is_runner: bool) -> Sequence[str]:
    """What follows the options."""
    with_value, index = _RUNNER_TAKES_A_VALUE if is_runner else _TAKES_A_VALUE, 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in with_value else 1
    return words[index:]


def _base(path: str) -> str:
    return _SUFFIX.sub("", path.replace("\\", "/").rpartition("/")[2])


def _names(program: str) -> frozenset[str]:
    real = os.path.realpath(program) if os.path.isabs(program) else os.path.normpath(program)  # noqa: PTH117
    real, base = real.replace("\\", "/"), _base(program)
    found = (pattern.search(real) for pattern in (_PACKAGE, _RELEASE_FOLDER))
    # Many servers are called `index.js` or `server.py`, so a script is known only by its path.
    commands = [] if "." in base or program.startswith("@") else [base]
    return frozenset({real, *commands, *(match[1] for match in found if match)})


def agent_running(command: Command, agents: Sequence[Agent]) -> str | None:
    """Tell which agent a command is. Native builds carry their platform after the command's or package's name."""
    names = {_PLATFORM.sub("", name) for name in command.names}
    for agent in agents:
        if (program := agent.program) and (
            not names.isdisjoint([*program.commands, program.npm_package])
            or (program.mac_app and any(f"/{program.mac_app}/Contents/" in name for name in command.names))
        ):
            return agent.id
    return None
