"""One ssh process, and the answers that come through it."""

import itertools
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, cast

import msgspec

from workbench.hosts.protocol import BEAT_SECONDS, GREETING, MAX_BYTES, Answer, Hello
from workbench.hosts.records import HostError

__all__ = ["Channel"]

_CHUNK = 16_384
_MISSED_BEATS = 8


class Channel:
    """One ssh process, whose answers go to a queue for each call. When it ends, every queue gets None."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that interrupting a cell does not cut the connection.
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)  # noqa: S603
        except OSError as error:
            raise HostError(f"ssh cannot be started: {error.strerror}. Install the OpenSSH client.") from None
        process = self._process
        self._in, self._out, self._err = cast("list[IO[bytes]]", [process.stdin, process.stdout, process.stderr])
        self.ended = False
        self._missed_beats = 0
        self.hello: SimpleQueue[Hello | None] = SimpleQueue()
        self._waiting: dict[int, SimpleQueue[Answer | None]] = {}
        self._numbers = itertools.count()
        self._sending = threading.Lock()
        self._printed: deque[bytes] = deque(maxlen=30)
        self._readers = [threading.Thread(target=read, daemon=True) for read in (self._read, self._read_errors)]
        for reader in self._readers:
            reader.start()

    def expect(self) -> tuple[int, "SimpleQueue[Answer | None]"]:
        number = next(self._numbers)
        answers = self._waiting[number] = SimpleQueue()
        if self.ended:
            answers.put(None)
        return number, answers

    def forget(self, number: int) -> None:
        del self._waiting[number]

    def send(self, message: bytes) -> None:
        # If the pipe has broken, the reader is about to say so.
        with self._sending, suppress(OSError, ValueError):
            self._in.write(message)
            self._in.flush()

    def close(self) -> None:
        self.ended = True
        self._process.kill()
        self._process.wait()

    def last_words(self) -> tuple[int | None, str]:
        self._readers[1].join(1)
        return self._process.returncode, b"".join([*self._printed]).decode(errors="replace")

    def _read(self) -> None:
        try:
            with self._out as out, suppress(ValueError, RecursionError, msgspec.DecodeError):
                first = next((line for line in _lines(out) if line.startswith(GREETING)), b"")
                self.hello.put(msgspec.json.decode(first.removeprefix(GREETING), type=Hello))
                threading.Thread(target=self._watch, daemon=True).start()
                for message in self._messages():
                    answer = msgspec.json.decode(message, type=Answer)
                    if answers := self._waiting.get(answer.id):
                        answers.put(answer)
        finally:
            self.ended = True
            # Its exit status says why, if it is about to give one.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self.close()
            with self._sending, suppress(OSError):
                self._in.close()
            self.hello.put(None)
            for answers in [*self._waiting.values()]:
                answers.put(None)

    def _messages(self) -> Iterator[bytearray]:
        """Read in pieces, so that a long answer on a slow line is a sign of life too."""
        message = bytearray()
        while (piece := self._out.readline(_CHUNK)) and len(message) < MAX_BYTES:
            self._missed_beats = 0
            message += piece
            if piece.endswith(b"\n"):
                if not message.isspace():
                    yield message
                message = bytearray()

    def _watch(self) -> None:
        # Counted rather than timed, so that this computer's own sleep is not taken for silence.
        while not self.ended and self._missed_beats < _MISSED_BEATS:
            time.sleep(BEAT_SECONDS)
            self._missed_beats += 1
        self.close()

    def _read_errors(self) -> None:
        with self._err as err:
            for line in _lines(err):
                self._printed.append(line)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.readline(_CHUNK), b"")
