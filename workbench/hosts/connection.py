"""Our end of one ssh session. Calls from several threads share it, and none waits for another."""

import json
import threading
from collections.abc import Callable
from queue import Empty
from typing import Any

import msgspec

from workbench import __version__
from workbench.errors import ConflictError, WorkbenchError
from workbench.files.masking import mask
from workbench.home import Home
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
                channel = Channel(_ssh_command(self._home, self.host))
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
            raise HostError(_explain_failure(self.host, *channel.last_words()))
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


# These beat the user's configuration, which decides all else.
_OPTIONS = (
    *("BatchMode=yes", "StrictHostKeyChecking=yes", "ConnectTimeout=10"),
    *("ServerAliveInterval=5", "ServerAliveCountMax=3"),
    *("ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "RemoteCommand=none", "ControlMaster=no"),
)
_NOT_FOUND = 127
_LONGEST_REMARK = 300


def _ssh_command(home: Home, host: Host) -> list[str]:
    options = [part for option in _OPTIONS for part in ("-o", option)]
    if home.sealed:
        # ssh finds the user's own configuration whatever HOME says.
        if not (config := home.path / ".ssh/config").is_file():
            raise HostError(f"A demo or sealed home reaches hosts only through its own {config}, which is missing.")
        options += ["-F", str(config)]
    return ["ssh", "-T", *options, "--", host.destination, f"{host.command} serve"]


def _explain_failure(host: Host, status: int | None, printed: str) -> str:
    """Why a connection never opened."""
    if "HOST IDENTIFICATION HAS CHANGED" in printed:
        return "Its host key has changed. Find out why before you correct known_hosts."
    if "Host key verification failed" in printed:
        return f"Its host key is not known yet. Run `ssh {host.destination}` once, and check the fingerprint."
    if "Permission denied (" in printed:
        return "It accepts none of your keys. No password is asked for here, so load a key into ssh-agent."
    if status == _NOT_FOUND:
        return f"`{host.command}` was not found there. Install the workbench, or give its full path as the command."
    last = mask(printable(printed)).strip().rpartition("\n")[2].strip()
    return last[:_LONGEST_REMARK] or f"`{host.command} serve` did not answer."
