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
_WHOLE_OR_NOT = " The change is written whole or not at all: connect again, and History there says which."


class Connection:
    """A session with one host. It can be opened again after a drop, so that pending edits go on working."""

    def __init__(self, home: Home, host: Host) -> None:
        self.host = host
        self.version = ""
        self._home = home
        self._channel: Channel | None = None
        self._failure = ""
        self._opening = threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._channel is not None and not self._channel.ended

    @property
    def failure(self) -> str:
        return self._failure or ("The connection was lost." if self._channel and self._channel.ended else "")

    def open(self) -> None:
        with self._opening:
            if self.is_open:
                return
            try:
                channel = Channel(ssh.command_line(self._home, self.host))
                self.version = self._greet(channel)
            except HostError as error:
                self._failure = str(error)
                raise HostError(f"Cannot connect to {self.host.name}. {error}") from None
            self._channel, self._failure = channel, ""

    def _greet(self, channel: Channel) -> str:
        try:
            hello = channel.hello.get(timeout=_OPEN_SECONDS)
        except Empty:
            hello = None
        if hello and hello.protocol == PROTOCOL:
            return printable(hello.version[:40])
        channel.close()
        if hello is None:
            raise HostError(ssh.explain(self.host, *channel.last_words()))
        older = "there" if hello.protocol < PROTOCOL else "here"
        raise HostError(f"It speaks protocol {hello.protocol}, and this is {PROTOCOL}. Upgrade the workbench {older}.")

    def close(self) -> None:
        channel, self._channel, self._failure = self._channel, None, ""
        if channel:
            channel.close()

    def call(self, project: str | None, target: str, name: str, method: Method, arguments: dict[str, Any]) -> Any:
        channel, host = self._channel, self.host.name
        if channel is None or channel.ended:
            raise HostError(f"The connection to {host} is closed. Connect again; nothing was sent.")
        callbacks: dict[str, Callable[..., object]] = {
            key: value for key, value in arguments.items() if key in method.callbacks and value
        }
        plain = {key: value for key, value in arguments.items() if key not in method.callbacks}
        number, answers = channel.expect()
        call = {"id": number, "project": project, "target": target, "method": name}
        try:
            channel.send(_encoded(call | {"arguments": plain | dict.fromkeys(callbacks)}))
            while (answer := answers.get(timeout=_SILENT_SECONDS)) and answer.kind == "callback":
                if answer.name in callbacks:
                    callbacks[answer.name](*self._decoded(answer, method.callbacks[answer.name]))
        except Empty:
            channel.close()
            answer = None
        finally:
            channel.forget(number)
        if answer is None:
            raise HostError(f"The connection to {host} was lost.{_WHOLE_OR_NOT if (target, name) in _WRITES else ''}")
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
