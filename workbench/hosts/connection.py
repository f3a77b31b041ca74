"""Our end of one ssh session. Calls from several threads share it, and none waits for another."""

import json
import threading
from collections.abc import Callable
from queue import Empty
from typing import Any

import msgspec

from workbench import __version__
from workbench.errors import ConflictError, WorkbenchError
from workbench.home import Home
from workbench.hosts import ssh
from workbench.hosts.channel import Channel
from workbench.hosts.protocol import PROTOCOL, Answer, Method
from workbench.hosts.records import Host, HostError
from workbench.shared.safe_text import printable

__all__ = ["Connection"]

_OPEN_SECONDS = 30
_SILENT_SECONDS = 300
_WRITES = {("source", "apply"), ("source", "undo")}


class Connection:
    """It can be opened again after a drop, so that what stands on it, such as pending edits, goes on working."""

    def __init__(self, home: Home, host: Host) -> None:
        self.host = host
        self.version = ""
        self._home = home
        self._line: Channel | None = None
        self._failure = ""
        self._opening = threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._line is not None and not self._line.ended

    @property
    def failure(self) -> str:
        return self._failure or ("The connection was lost." if self._line and self._line.ended else "")

    def open(self) -> None:
        with self._opening:
            if self.is_open:
                return
            try:
                line = Channel(ssh.command_line(self._home, self.host))
                self.version = self._greet(line)
            except HostError as error:
                self._failure = str(error)
                raise HostError(f"Cannot connect to {self.host.name}. {error}") from None
            self._line, self._failure = line, ""

    def _greet(self, line: Channel) -> str:
        try:
            hello = line.hello.get(timeout=_OPEN_SECONDS)
        except Empty:
            hello = None
        if hello and hello.protocol == PROTOCOL:
            return printable(hello.version[:40])
        line.close()
        if hello is None:
            raise HostError(ssh.explain(self.host, *line.last_words()))
        older = "there" if hello.protocol < PROTOCOL else "here"
        raise HostError(f"It speaks protocol {hello.protocol}, and this is {PROTOCOL}. Upgrade the workbench {older}.")

    def close(self) -> None:
        line, self._line, self._failure = self._line, None, ""
        if line:
            line.close()

    def call(self, project: str | None, target: str, name: str, method: Method, arguments: dict[str, Any]) -> Any:
        line, host = self._line, self.host.name
        if line is None or line.ended:
            raise HostError(f"The connection to {host} is closed. Connect again; nothing was sent.")
        callbacks: dict[str, Callable[..., object]] = {
            key: value for key, value in arguments.items() if key in method.callbacks and value
        }
        plain = {key: value for key, value in arguments.items() if key not in method.callbacks}
        number, answers = line.expect()
        call = {"id": number, "project": project, "target": target, "method": name}
        try:
            line.send(_encoded(call | {"arguments": plain | dict.fromkeys(callbacks)}))
            while (answer := answers.get(timeout=_SILENT_SECONDS)) and answer.kind == "callback":
                if answer.name in callbacks:
                    callbacks[answer.name](*self._decoded(answer, method.callbacks[answer.name]))
        except Empty:
            line.close()
            answer = None
        finally:
            line.forget(number)
        if answer is None:
            outcome = " The change is written whole or not at all: connect again, and History there says which."
            raise HostError(f"The connection to {host} was lost." + outcome * ((target, name) in _WRITES))
        if answer.kind == "result":
            return self._decoded(answer, method.types["return"])
        kind = ConflictError if answer.kind == "conflict" else WorkbenchError
        raise kind(f"{host}: {printable(self._decoded(answer, str))}")

    def _decoded(self, answer: Answer, kind: Any) -> Any:
        try:
            return msgspec.json.decode(answer.value, type=kind)
        except (ValueError, RecursionError, msgspec.DecodeError):
            versions = f"It has version {self.version}, and this is {__version__}."
            raise HostError(f"{self.host.name} gave an answer that cannot be understood. {versions}") from None


def _encoded(call: dict[str, Any]) -> bytes:
    try:
        # Not msgspec's encoder, which would turn NaN into null, and have that saved.
        return json.dumps(msgspec.to_builtins(call), allow_nan=False, ensure_ascii=False).encode() + b"\n"
    except (TypeError, ValueError, RecursionError):
        raise WorkbenchError("That value cannot be written as JSON.") from None
